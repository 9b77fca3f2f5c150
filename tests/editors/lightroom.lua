-- Stands in for those of Lightroom's documented calls that the plug-in makes, and for their rules.
-- Usage: lua5.1 lightroom.lua PLUG-IN MENU-TITLE CATALOGUE.lua TEMP. It prints what was done.
local plug_in, title, photos, temp = arg[1], arg[2], dofile(arg[3]), arg[4]
local in_task, writes, is_writing = false, 0, false

local pending = {}

-- What is done in a write lands only when that ends without an error.
local function say(...)
  local line = table.concat({ ... }, "\t")
  if is_writing then pending[#pending + 1] = line else print(line) end
end
local function needs_task() assert(in_task, "this must be called from a task") end
local function needs_write() assert(is_writing, "this must be called with write access") end
local function parent(path) return path:match("(.*)/") end

local function where(test)
  local found = {}
  for _, photo in ipairs(photos) do
    if test(photo) then found[#found + 1] = photo end
  end
  return found
end

local function keyword_call(verb)
  return function(photo, keyword)
    needs_write()
    assert(keyword.made_in < writes, "a keyword is used in the write that made it")
    say(verb, photo.localIdentifier, keyword.name)
  end
end

for index, photo in ipairs(photos) do
  local raw = { path = photo.path, isVirtualCopy = photo.is_copy or false, isVideo = false }
  raw.lastEditTime = os.time() - 978307200
  photo.localIdentifier = index
  function photo:getRawMetadata(name) needs_task(); assert(raw[name] ~= nil, name); return raw[name] end
  function photo:getDevelopSettings()
    needs_task()
    local copy = {}
    for name, value in pairs(self.settings) do copy[name] = value end
    return copy
  end
  function photo:applyDevelopSettings(settings, step)
    needs_write()
    for name, value in pairs(settings) do
      assert(type(value) == (name == "WhiteBalance" and "string" or "number"), name)
      assert(name ~= "Temperature" or not self.settings.IncrementalTemperature, "it has no kelvins")
      say("set", index, name, value)
    end
    say("step", index, step, writes)
  end
  photo.addKeyword, photo.removeKeyword = keyword_call("flag"), keyword_call("unflag")
end

local catalog = {}
function catalog:getTargetPhotos() return where(function(photo) return photo.is_selected end) end
function catalog:findPhotoByPath(path) return where(function(photo) return photo.path == path end)[1] end
function catalog:addPhoto(path)
  needs_write()
  assert(not path:find("refused"), "this file cannot be imported")
  say("import", path)
end
function catalog:createKeyword(name) needs_write(); return { name = name, made_in = writes } end
function catalog:getFolderByPath(path)
  local inside = where(function(photo) return parent(photo.path) == path end)
  return { getPhotos = function() needs_task(); return inside end }
end
function catalog:withWriteAccessDo(_, work)
  needs_task()
  writes, is_writing, pending = writes + 1, true, {}
  local has_ended, cause = pcall(work)
  is_writing = false
  assert(has_ended, cause)
  for _, line in ipairs(pending) do print(line) end
  return "executed"
end

local namespaces = {
  LrApplication = { activeCatalog = function() return catalog end },
  LrDialogs = {
    attachErrorDialogToFunctionContext = function() end,
    message = function(_, text) say("message", text) end,
  },
  LrFileUtils = { delete = os.remove },
  LrFunctionContext = { postAsyncTaskWithContext = function(_, work) in_task = true; work({}) end },
  LrPathUtils = { parent = parent, getStandardFilePath = function() return temp end },
  LrProgressScope = function() return { done = function() end } end,
  LrTasks = { pcall = pcall },
}
local execute, load_file = os.execute, dofile
function namespaces.LrTasks.execute(command)
  needs_task()
  local status = execute(command)
  for _, photo in ipairs(photos) do photo.settings = photo.meanwhile or photo.settings end
  return status
end

function import(name) return assert(namespaces[name], name) end
package.path = plug_in .. "/?.lua"
os = { clock = os.clock, date = os.date, time = os.time, tmpname = os.tmpname }

for _, item in ipairs(load_file(plug_in .. "/Info.lua").LrLibraryMenuItems) do
  if item.title == title then load_file(plug_in .. "/" .. item.file) end
end
