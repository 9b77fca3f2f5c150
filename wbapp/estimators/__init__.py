"""From a Photo to an Estimate of its light."""
