"""From what is known of each photo, and what the user decided, to what each photo gets.

Everything here is pure: it reads no file and changes nothing that it is given.
"""
