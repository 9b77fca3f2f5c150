"""What a file says about its photo, and what an export carries over."""
