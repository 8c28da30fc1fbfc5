"""The method `hybrid`. `method.py` tells its story."""
