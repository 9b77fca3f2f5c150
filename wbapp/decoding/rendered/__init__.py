"""JPEGs and their kin, which a camera or an editor has rendered."""
