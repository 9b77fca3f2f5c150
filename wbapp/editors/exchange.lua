-- Asks wbapp about some photos, through two files. It runs in Lua 5.1 and later.
-- Each line of either file is a table, as name=value pairs between tabs. No photo's name is ever
-- part of a command, and nothing that is read is run as code.
local exchange = {}

local function escaped(value)
  return (tostring(value):gsub("[%%\t\r\n]", function(c) return ("%%%02X"):format(c:byte()) end))
end

local function unescaped(text)
  return (text:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local function quoted(word, on_windows)
  if on_windows then return '"' .. word .. '"' end
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

local function write(path, rows)
  local file = assert(io.open(path, "wb"))
  for _, row in ipairs(rows) do
    local fields = {}
    for name, value in pairs(row) do fields[#fields + 1] = name .. "=" .. escaped(value) end
    file:write(table.concat(fields, "\t"), "\n")
  end
  file:close()
end

local function read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local rows = {}
  for line in file:read("*a"):gmatch("[^\n]+") do
    local row = {}
    for name, value in line:gmatch("([%w_]+)=([^\t]*)") do row[name] = unescaped(value) end
    rows[#rows + 1] = row
  end
  file:close()
  return rows
end

-- The host gives the editor's `name`, the `program` as a list of words, a temporary `folder`
-- that the program's own outranks,
-- whether it is `on_windows`, and functions to `execute` a command and to `remove` a file.
-- Returns a message for the user, and what is to be done to each photo.
function exchange.ask(host, photos, in_window)
  local request = ("%s/wbapp-%d-%d"):format(host.program.folder or host.folder, os.time(), math.random(1000000000))
  local words = {}
  for _, word in ipairs(host.program) do words[#words + 1] = quoted(word, host.on_windows) end
  words[#words + 1] = "answer-plug-in " .. host.name .. (in_window and " --window" or "")
  words[#words + 1] = quoted(request, host.on_windows)
  local command = table.concat(words, " ")
  write(request, photos)
  -- Windows's shell strips the first and the last quote of a line.
  host.execute(host.on_windows and '"' .. command .. '"' or command)
  local reply = read(request .. ".reply")
  host.remove(request)
  host.remove(request .. ".reply")
  if not (reply and reply[1]) then
    return "wbapp did not answer. If it has moved, install this plug-in again from its File menu.", {}
  end
  return table.remove(reply, 1).message, reply
end

return exchange
