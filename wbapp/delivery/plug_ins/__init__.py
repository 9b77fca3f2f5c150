"""The app's half of the plug-ins for Lightroom and darktable, whose Lua is in resources/."""
