-- Paths that stay true when a project's folder is moved or cloned.
local files = require "native.files"
local tables = require "tables"

local paths = {}

---The names from the root to `folder`, which need not exist.
---@param folder string
---@return string[]
local function steps_to(folder)
  local whole = files.absolute(folder == "" and "." or folder)
  if whole then
    local steps = {}
    for name in whole:gmatch "[^/]+" do steps[#steps + 1] = name end
    return steps
  end
  local parent, name = folder:match "^(.-)([^/]+)/*$"
  local steps = name and steps_to(parent) or {}
  if name == ".." then steps[#steps] = nil elseif name ~= "." then steps[#steps + 1] = name end
  return steps
end

-- A file that is a link keeps its own name and place, since its includes and data are beside that.
local function steps_to_file(path)
  local folder, name = path:match "^(.-)([^/]*)$"
  return tables.append(steps_to(folder), { name })
end

local function count_shared(one, other)
  local shared = 0
  while one[shared + 1] and one[shared + 1] == other[shared + 1] do shared = shared + 1 end
  return shared
end

local function route(from, to)
  local shared = count_shared(from, to)
  return ("../"):rep(#from - shared) .. table.concat(to, "/", shared + 1)
end

---@param folder string
---@param file string
---@return string # the file's path from the folder
function paths.between(folder, file)
  return route(steps_to(folder), steps_to_file(file))
end

-- As written: in a copy, a link becomes a folder of its own.
local function written_steps(path)
  local steps = path:find "^/" and {} or steps_to "."
  for name in path:gmatch "[^/]+" do
    if name == ".." then steps[#steps] = nil elseif name ~= "." then steps[#steps + 1] = name end
  end
  return steps
end

---Like `between`, without following links.
---@param folder string
---@param path string
---@return string
function paths.as_written(folder, path)
  return route(written_steps(folder), written_steps(path))
end

---@param list string[] the first is a file
---@return string # the deepest folder that holds them all, without following links
function paths.common_folder(list)
  local common = written_steps(list[1])
  common[#common] = nil
  for _, path in ipairs(list) do common = { table.unpack(common, 1, count_shared(common, written_steps(path))) } end
  return "/" .. table.concat(common, "/")
end

return paths
