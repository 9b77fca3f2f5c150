"""White balance written in the form that another editor reads."""
