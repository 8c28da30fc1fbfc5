"""The default method, `graph`. `method.py` tells its story."""
