local items = {
  { title = "Balance with wbapp", file = "balance.lua", enabledWhen = "photosSelected" },
  { title = "Open in wbapp", file = "open.lua", enabledWhen = "photosSelected" },
}

return {
  LrSdkVersion = 6.0,
  LrSdkMinimumVersion = 6.0,
  LrToolkitIdentifier = "wbapp.lightroom",
  LrPluginName = "wbapp",
  LrLibraryMenuItems = items,
  LrExportMenuItems = items,
}
