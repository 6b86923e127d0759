"""The folder of files that one photo's reconstruction leaves."""
