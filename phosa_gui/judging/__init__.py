"""The window of `phosa compare`: two results for one photo, with nothing to tell which run made which."""
