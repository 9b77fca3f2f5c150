"""What speaks for a photo's light besides its own pixels."""
