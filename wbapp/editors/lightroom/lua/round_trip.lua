-- Tells wbapp what the catalogue holds, and does what it answers.
local LrApplication = import "LrApplication"
local LrDialogs = import "LrDialogs"
local LrFileUtils = import "LrFileUtils"
local LrFunctionContext = import "LrFunctionContext"
local LrPathUtils = import "LrPathUtils"
local LrProgressScope = import "LrProgressScope"
local LrTasks = import "LrTasks"
local exchange = require "exchange"

local SETTINGS = { "WhiteBalance", "Temperature", "Tint", "ProcessVersion", "Exposure2012", "Exposure" }
local NOT_WORKED_OUT = -999999
local SECONDS_TO_WAIT_FOR_THE_CATALOGUE = 60

local function described(photo, is_selected)
  local settings = photo:getDevelopSettings()
  local row = {
    path = photo:getRawMetadata("path"),
    is_copy = photo:getRawMetadata("isVirtualCopy"),
    edited = photo:getRawMetadata("lastEditTime"),
    is_selected = is_selected,
    has_relative_sliders = settings.IncrementalTemperature ~= nil and settings.Temperature == nil,
  }
  for _, name in ipairs(SETTINGS) do row[name] = settings[name] end
  return row
end

-- The rest of each folder is described too, since a fix there leads the selected photos.
local function gathered(catalog)
  local photos, rows, is_listed = {}, {}, {}
  local function add(more, is_selected)
    for _, photo in ipairs(more) do
      if not (is_listed[photo.localIdentifier] or photo:getRawMetadata("isVideo")) then
        is_listed[photo.localIdentifier] = true
        photos[#photos + 1] = photo
        rows[#rows + 1] = described(photo, is_selected)
      end
    end
  end
  add(catalog:getTargetPhotos(), true)
  for index = 1, #rows do
    local path = LrPathUtils.parent(rows[index].path)
    local folder = not is_listed[path] and catalog:getFolderByPath(path)
    is_listed[path] = true
    if folder then add(folder:getPhotos(false), false) end
  end
  return photos, rows
end

-- Whatever the user has changed while wbapp was at work stays. The numbers of an automatic
-- setting arrive late, and are no change.
local function is_as_described(photo, row, answer)
  local settings = photo:getDevelopSettings()
  local is_automatic = row.WhiteBalance == "As Shot" or row.WhiteBalance == "Auto"
  for _, name in ipairs(SETTINGS) do
    local is_late = row[name] == NOT_WORKED_OUT
      or (is_automatic and (name == "Temperature" or name == "Tint"))
    if answer[name] and settings[name] ~= row[name] and not is_late then return false end
  end
  return true
end

local function apply(photo, answer, keyword)
  local settings = {}
  for _, name in ipairs(SETTINGS) do settings[name] = tonumber(answer[name]) or answer[name] end
  if next(settings) then photo:applyDevelopSettings(settings, "wbapp") end
  if answer.is_flagged == "true" then photo:addKeyword(keyword) else photo:removeKeyword(keyword) end
end

-- An error undoes all of its write, so each import has its own. Returns how many failed.
local function import_copies(catalog, answers, wait)
  local is_tried, failed = {}, 0
  for _, answer in ipairs(answers) do
    local path = answer.copy
    if path and not (is_tried[path] or catalog:findPhotoByPath(path)) then
      is_tried[path] = true
      local has_ended, outcome = LrTasks.pcall(function()
        return catalog:withWriteAccessDo("Import by wbapp", function() catalog:addPhoto(path) end, wait)
      end)
      if not (has_ended and outcome == "executed") then failed = failed + 1 end
    end
  end
  return failed
end

local function round_trip(context, in_window)
  LrDialogs.attachErrorDialogToFunctionContext(context)
  local catalog = LrApplication.activeCatalog()
  local progress = LrProgressScope { title = "wbapp", functionContext = context }
  local photos, rows = gathered(catalog)
  local message, answers = exchange.ask({
    name = "lightroom",
    program = require "program",
    folder = LrPathUtils.getStandardFilePath("temp"),
    on_windows = WIN_ENV,
    execute = LrTasks.execute,
    remove = LrFileUtils.delete,
  }, rows, in_window)
  if #answers > 0 then
    local wait, keyword, changed = { timeout = SECONDS_TO_WAIT_FOR_THE_CATALOGUE }, nil, 0
    -- A new keyword cannot be used until the write that made it has ended.
    catalog:withWriteAccessDo("wbapp's keyword", function()
      keyword = catalog:createKeyword(answers[1].keyword, {}, false, nil, true)
    end, wait)
    local outcome = keyword and catalog:withWriteAccessDo("White balance by wbapp", function()
      for _, answer in ipairs(answers) do
        local index = tonumber(answer.photo)
        if is_as_described(photos[index], rows[index], answer) then
          apply(photos[index], answer, keyword)
        else
          changed = changed + 1
        end
      end
    end, wait)
    if outcome == "executed" then
      local failed = import_copies(catalog, answers, wait)
      if changed > 0 then
        message = ("%s But %d that you changed meanwhile were left as you set them."):format(message, changed)
      end
      if failed > 0 then
        message = ("%s But %d of the copies could not be imported."):format(message, failed)
      end
    else
      message = "The catalogue is busy, so nothing was changed."
    end
  end
  progress:done()
  LrDialogs.message("wbapp", message, "info")
end

return function(in_window)
  LrFunctionContext.postAsyncTaskWithContext("wbapp", function(context)
    round_trip(context, in_window)
  end)
end
