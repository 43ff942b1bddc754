-- A report's folder. A file in it is dbpc's own only while it has the checksum that an index gives for it.
local files = require "native.files"
local processes = require "native.processes"
local tables = require "tables"
local text = require "text"

local folder = {}

folder.INDEX = "files.txt"

-- Written before a swap, with the files of both reports. It also vouches for what git leaves alone while it
-- brings a newer index.
local JOURNAL = ".written"
-- The files of a new report, once all are written, on their way in. One of them lists those that are to go.
local INCOMING, GONE = ".incoming", ".gone"
local HEADING = "# dbpc report, format 2\n"
local FORMAT_1_ENDINGS = { csv = true, md = true, tex = true, gp = true, png = true, svg = true, pdf = true }

local function read(path)
  return files.exists(path) and not files.is_folder(path) and files.read(path, math.maxinteger) or nil
end

-- Format 1 has names alone, which always include the two records and never the index itself.
local function names_in_format_1(index)
  local names = {}
  for name in index:gmatch "[^\n]+" do
    if not FORMAT_1_ENDINGS[name:match "^[%w_][%w_.-]*%.(%l+)$"] then return nil end
    names[name] = true
  end
  return names["runs.csv"] and names["summary.csv"] and names or nil
end

local function checksum_lines(contents)
  return table.concat(tables.map(tables.keys(contents), function(name)
    return ("%s  %s\n"):format(files.digest(contents[name]), name)
  end))
end

---Completes a swap that has been decided on, as after a kill. What has been edited since stays.
---@param path string
function folder.finish(path)
  local incoming = path .. "/" .. INCOMING
  if not files.is_folder(incoming) then return end
  local gone, journal = read(incoming .. "/" .. GONE) or "", read(path .. "/" .. JOURNAL) or ""
  local function is_free(name)
    local bytes = read(path .. "/" .. name)
    return not bytes or journal:find(checksum_lines { [name] = bytes }, 1, true)
  end
  for _, name in ipairs(files.list(incoming)) do
    if name ~= GONE and is_free(name) then files.rename(incoming .. "/" .. name, path .. "/" .. name) end
  end
  for name in gone:gmatch "[^/\n]+" do
    if is_free(name) then os.remove(path .. "/" .. name) end
  end
  files.remove_folder(incoming)
end

---The files that dbpc wrote there and that nobody has changed, with their index.
---@param path string
---@return table<string, string> # bytes by name
function folder.read(path)
  local index, own = read(path .. "/" .. folder.INDEX) or "", {}
  local is_format_2, names = index:sub(1, #HEADING) == HEADING, names_in_format_1(index)
  if is_format_2 or names then own[folder.INDEX] = index end
  for name in pairs(names or {}) do own[name] = read(path .. "/" .. name) end
  local lines = (is_format_2 and index or "") .. (read(path .. "/" .. JOURNAL) or "")
  for sum, name in lines:gmatch "(%x+)  ([%w_][%w_.-]*)\n" do
    local bytes = not own[name] and read(path .. "/" .. name)
    if bytes and files.digest(bytes) == sum then own[name] = bytes end
  end
  return own
end

---A folder to work in, for a <close> variable.
---@param path string the folder that it goes into
---@return { path: string }
function folder.draft(path)
  local draft = { path = files.temporary(path .. "/draft") }
  files.create_folder(draft.path)
  return setmetatable(draft, { __close = function() files.remove_folder(draft.path) end })
end

-- Where someone else's file is in the way, table.md becomes table.dbpc.md.
local function free_name(path, old, name, bytes)
  local free = name
  while not old[free] and files.exists(path .. "/" .. free) and read(path .. "/" .. free) ~= bytes do
    free = free:gsub("%.%w+$", ".dbpc%0")
  end
  if free ~= name then
    text.say("%s/%s is not as dbpc wrote it, so it stays. The report's own is %s.", path, name, free)
  end
  return free
end

---Puts a report in the place of the one that is there. One rename decides it, after all that can fail.
---@param path string
---@param contents table<string, string> bytes by name; of an index among them, the lines that start with ## are kept
function folder.replace(path, contents)
  folder.finish(path)
  local old, new = folder.read(path), {}
  for name, bytes in tables.sorted(contents) do
    if name ~= folder.INDEX then new[free_name(path, old, name, bytes)] = bytes end
  end
  if next(new) then
    local index = HEADING .. checksum_lines(new) .. ((contents[folder.INDEX] or ""):match "##.*\n" or "")
    new[free_name(path, old, folder.INDEX, index)] = index
  end
  local changed, gone = {}, tables.filter(tables.keys(old), function(name) return not new[name] end)
  for name, bytes in pairs(new) do changed[name] = old[name] ~= bytes and bytes or nil end
  if not next(changed) and not gone[1] then return end
  local draft <close> = folder.draft(path)
  for name, bytes in pairs(changed) do files.write(draft.path .. "/" .. name, bytes) end
  files.write(path .. "/" .. JOURNAL, checksum_lines(old) .. checksum_lines(new))
  files.write(draft.path .. "/" .. GONE, table.concat(gone, "\n"))
  processes.listen(true) -- Ctrl-C comes too late
  local _ <close> = setmetatable({}, { __close = function() processes.listen(false) end })
  files.rename(draft.path, path .. "/" .. INCOMING)
  folder.finish(path)
  if not next(new) then os.remove(path .. "/" .. JOURNAL) end
end

return folder
