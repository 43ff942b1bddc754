-- A report's folder. A file in it is dbpc's own only while it has the checksum that an index gives for it.
local files = require "native.files"
local migration = require "store.migration"
local processes = require "native.processes"
local tables = require "tables"
local text = require "text"

local folder = {}

folder.INDEX = "files.txt"
local HEADING = "# dbpc report, format 2\n"

-- The checksums of the last two reports. It vouches for both if a kill comes between them, and for what git leaves
-- alone while it brings a newer index.
local JOURNAL = ".written"

local function read(path)
  return files.exists(path) and not files.is_folder(path) and files.read(path, math.maxinteger) or nil
end

local function checksums(contents)
  return table.concat(tables.map(tables.keys(contents), function(name)
    return ("%s  %s\n"):format(files.digest(contents[name]), name)
  end))
end

---The files that dbpc wrote there and that nobody has changed, with their index.
---@param path string
---@return table<string, string> # bytes by name
function folder.read(path)
  local index = read(path .. "/" .. folder.INDEX) or ""
  local lines = index:sub(1, #HEADING) == HEADING and index:sub(#HEADING + 1) or migration.index(path, index)
  local own = { [folder.INDEX] = lines and HEADING .. lines }
  for sum, name in ((lines or "") .. (read(path .. "/" .. JOURNAL) or "")):gmatch "(%x+)  ([%w_][%w_.-]*)\n" do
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

---Puts a report in the place of the one that is there. All that can fail comes before the first file is replaced.
---@param path string
---@param contents table<string, string> bytes by name; of an index among them, the lines that start with ## are kept
function folder.replace(path, contents)
  local old, new = folder.read(path), {}
  for name, bytes in tables.sorted(contents) do
    if name ~= folder.INDEX then new[free_name(path, old, name, bytes)] = bytes end
  end
  local index = HEADING .. checksums(new) .. ((contents[folder.INDEX] or ""):match "##.*\n" or "")
  new[free_name(path, old, folder.INDEX, index)] = index
  local changed = tables.filter(tables.keys(tables.merge(old, new)), function(name) return old[name] ~= new[name] end)
  if not changed[1] then return end
  local draft <close> = folder.draft(path)
  for _, name in ipairs(changed) do
    if new[name] then files.write(draft.path .. "/" .. name, new[name]) end
  end
  files.write(path .. "/" .. JOURNAL, checksums(old) .. checksums(new))
  processes.listen(true) -- Ctrl-C comes too late
  local _ <close> = setmetatable({}, { __close = function() processes.listen(false) end })
  for _, name in ipairs(changed) do
    local target = path .. "/" .. name
    if new[name] then files.rename(draft.path .. "/" .. name, target) else os.remove(target) end
  end
end

---Removes dbpc's own files, and the folder if it has no others.
---@param path string
function folder.clear(path)
  local own = folder.read(path)
  if not next(own) then return end
  for name in pairs(own) do
    if name ~= folder.INDEX then os.remove(path .. "/" .. name) end
  end
  if own[folder.INDEX] then os.remove(path .. "/" .. folder.INDEX) end
  os.remove(path .. "/" .. JOURNAL)
  os.remove(path)
end

return folder
