-- What readers see in place of the names of settings and arms. An item's `labels` win over all that is here.
local fields = require "plots.fields"
local planned = require "store.planned"
local tables = require "tables"
local text = require "text"

local labels = {}

local function symbol(letter, subscript)
  return letter .. text.subscript(subscript)
end

-- The words for an axis, and the symbol that stands for them in a legend.
local SETTINGS = {
  adam_beta2 = { "Adam's decay", symbol("β", "2") },
  alpha = { "Weight from above", "α" },
  alpha_down = { "Generative weight", symbol("α", "down") },
  alpha_up = { "Discriminative weight", symbol("α", "up") },
  arm = { "Arm" },
  batch = { "Batch size" },
  beta_c = { "Classification factor", symbol("β", "c") },
  beta_r = { "Reconstruction factor", symbol("β", "r") },
  clip = { "Gradient limit" },
  data = { "Data set" },
  init = { "Initialisation" },
  init_gain = { "Initial gain" },
  init_std = { "Initial deviation", symbol("σ", "w") },
  l1 = { "Activity penalty", "L1" },
  l2 = { "Weight penalty", "L2" },
  lambda_b = { "Feedback weight", symbol("λ", "b") },
  lambda_f = { "Feedforward weight", symbol("λ", "f") },
  lr_final = { "Final share of the rate" },
  lr_w = { "Weight learning rate", symbol("η", "w") },
  lr_y = { "Activity learning rate", symbol("η", "y") },
  missing = { "Share of pixels missing", short = "missing" },
  momentum_y = { "Activity momentum", symbol("μ", "y") },
  name = { "Arm" },
  noise = { "Noise deviation", "σ" },
  occlusion = { "Occluded share of the side", short = "occlusion" },
  rotate = { "Rotation (°)" },
  sgd_momentum = { "SGD momentum", "μ" },
  test_limit = { "Test images" },
  train_limit = { "Training images" },
  translate = { "Largest shift" },
  warmup = { "Warm-up batches" },
}

-- The values of these need no name before them.
local VALUES = {
  rule = {
    backprop = "Backprop", bpc = "bPC", dbpc = "DBPC", epc = "ePC", fipc3 = "FIPC3", ipc = "iPC", mupc = "μPC",
    pc = "PC", pc1 = "PC-1", pc2 = "PC-2", pcn = "PCN",
  },
  optimizer = { adam = "Adam", sgd = "SGD", adam_split = "split Adam", adam_released = "authors' Adam" },
  activation = { relu = "ReLU", leaky = "leaky ReLU", gelu = "GELU" },
  predictions = {},
  data = { mnist = "MNIST", fashion = "Fashion-MNIST", cifar10 = "CIFAR-10" },
}

---@param words string
---@return string
function labels.capital(words)
  return (words:gsub("^%l", string.upper))
end

---What the study calls this arm, field, value or metric, if it says.
---@param item Item
---@param name string
---@return string?
function labels.given(item, name)
  return item.labels and item.labels[name]
end

local function words_for(field)
  return SETTINGS[field] and SETTINGS[field][1] or labels.capital((field:gsub("_", " ")))
end

---For an axis.
---@param item Item
---@param field string
---@return string
function labels.field(item, field)
  local sign = (SETTINGS[field] or {})[2]
  return labels.given(item, field) or words_for(field) .. (sign and " " .. sign or "")
end

---For the head of a column.
---@param item Item
---@param field string
---@return string
function labels.heading(item, field)
  return labels.given(item, field) or (SETTINGS[field] or {})[2] or words_for(field)
end

---@param item Item
---@param field string
---@param value any
---@return string
function labels.of_value(item, field, value)
  if value == nil then return "–" end
  local shown = tables.show(value)
  return labels.given(item, field .. "=" .. shown) or type(value) == "string" and labels.given(item, shown)
    or (VALUES[field] or {})[value] or type(value) == "table" and tables.brief(value) or shown
end

---@param item Item
---@param arm Arm
---@param field string
---@return string
function labels.value(item, arm, field)
  return labels.of_value(item, field, planned.field(arm, field))
end

---The value, with the field's name where the value alone would say too little.
---@param item Item
---@param arm Arm
---@param field string
---@return string
function labels.describe(item, arm, field)
  local value, shown = planned.field(arm, field), labels.value(item, arm, field)
  if fields.is_name(arm, field) or VALUES[field] or labels.given(item, field .. "=" .. tables.show(value))
    or type(value) == "string" and labels.given(item, value) then
    return shown
  end
  local setting = SETTINGS[field] or {}
  local name = labels.given(item, field) or setting[2] or setting.short
    or words_for(field):gsub("^%u%l", string.lower)
  return name .. (type(value) == "string" and ": " or "\u{A0}=\u{A0}") .. shown
end

---@param arm Arm
---@return boolean # whether the study gave it its name
function labels.is_named(arm)
  return arm.declared.name ~= nil or arm.study.declaration.base.name ~= nil
end

---The fields that tell the arms apart, besides `known`. Where the study names arms, their names come first.
---@param arms Arm[]
---@param known string[]?
---@return string[]
function labels.telling(arms, known)
  local telling = fields.varying(arms, known, tables.find(arms, labels.is_named) and { "name" } or nil)
  local all = tables.join(known, telling)
  return #fields.group(arms, all) < #arms and tables.append(telling, { "arm" }) or telling
end

-- A name that dbpc made spells out settings. This gives the fields behind it.
local function fields_behind(item, arm, field)
  if field ~= "name" and field ~= "arm" or labels.is_named(arm) or labels.given(item, arm.labels.name) then
    return { field }
  end
  local name = " " .. planned.field(arm, field) .. " "
  local spelt = tables.filter(tables.unique(arm.axes), function(axis)
    return name:find(" " .. (arm.labels[axis] or axis .. "="), 1, true)
  end)
  return spelt[1] and not arm.declared.test and spelt or { field }
end

---An arm in terms of these fields alone.
---@param item Item
---@param arm Arm
---@param telling string[]
---@return string
function labels.arm(item, arm, telling)
  if telling[1] and labels.given(item, arm.name) then return labels.given(item, arm.name) end
  local said = {}
  for _, field in ipairs(telling) do tables.append(said, fields_behind(item, arm, field)) end
  return table.concat(tables.map(tables.unique(said), function(field)
    return planned.field(arm, field) ~= nil and labels.describe(item, arm, field) or nil
  end), ", ")
end

---A function that names each of the arms by what sets it apart from the others.
---@param item Item
---@param arms Arm[]
---@param known string[]? fields that the reader is told in another way
---@return fun(arm: Arm): string
function labels.namer(item, arms, known)
  local telling = labels.telling(arms, known)
  return function(arm) return labels.arm(item, arm, telling) end
end

return labels
