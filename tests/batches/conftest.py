from batch_driver import engine, phosa, photos  # noqa: F401
