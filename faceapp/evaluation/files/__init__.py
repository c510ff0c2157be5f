"""The actions of `adsum faces`, on photos, videos and cameras."""
