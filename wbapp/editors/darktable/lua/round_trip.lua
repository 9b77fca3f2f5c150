-- Tells wbapp which photos are selected, and applies the style that it answers for each.
local dt = require "darktable"

local folder = dt.configuration.config_dir .. "/wbapp/"
local exchange = dofile(folder .. "exchange.lua")
local program = dofile(folder .. "program.lua")

local function apply_style(image, answer)
  local path = ("%s/%s.dtstyle"):format(program.folder or dt.configuration.tmp_dir, answer.style_name)
  local file = assert(io.open(path, "wb"))
  file:write(answer.style)
  file:close()
  dt.styles.import(path)
  os.remove(path)
  for index = 1, #dt.styles do
    local style = dt.styles[index]
    if style.name == answer.style_name then
      dt.styles.apply(style, image)
      dt.styles.delete(style)
      break
    end
  end
  -- darktable keeps a file of every style, even of one that is deleted.
  os.remove(("%s/styles/%s.dtstyle"):format(dt.configuration.config_dir, answer.style_name))
end

local function apply(image, answer)
  if answer.style then apply_style(image, answer) end
  if answer.copy then dt.database.import(answer.copy) end
  if answer.is_flagged == "true" then
    dt.tags.attach(dt.tags.create(answer.keyword), image)
  elseif dt.tags.find(answer.keyword) then
    dt.tags.detach(dt.tags.find(answer.keyword), image)
  end
end

local function round_trip(images, in_window)
  local rows = {}
  for index, image in ipairs(images) do
    rows[index] = {
      path = image.path .. "/" .. image.filename,
      sidecar = image.sidecar,
      is_altered = image.is_altered,
      sidecars_are_written = dt.preferences.read("darktable", "write_sidecar_files", "string"),
      is_selected = true,
    }
  end
  local job = dt.gui.create_job("wbapp")
  local message, answers = exchange.ask({
    name = "darktable",
    program = program,
    folder = dt.configuration.tmp_dir,
    on_windows = dt.configuration.running_os == "windows",
    execute = dt.control.execute,
    remove = os.remove,
  }, rows, in_window)
  job.valid = false
  for _, answer in ipairs(answers) do apply(images[tonumber(answer.photo)], answer) end
  dt.print(message)
  return message
end

local function add_button(title, tip, in_window)
  local function pressed(_, images) round_trip(images, in_window) end
  dt.gui.libs.image.register_action(title, title, pressed, tip)
end

add_button("balance with wbapp", "set the white balance of all that you have not", false)
add_button("open in wbapp", "look them over in wbapp, then set their white balance", true)
package.loaded.wbapp = { round_trip = round_trip }
