"""A model's choices, and the comparison of their listed options on common draws."""
