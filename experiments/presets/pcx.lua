-- The 49 classifiers of the PCX benchmark (Pinchetti et al., arXiv 2407.01163), as pcx/NETWORK-DATA-METHOD. The
-- figures are those of its code at v0.6.1, to five digits. docs/benchmark.md describes the protocol.

-- Each row: method, activation, lr_w, weight_decay, iterations, lr_y, momentum_y, the first nudge, and its rise.
local TUNED = {
  ["mlp-mnist"] = {
    { "pc-se", "gelu",     2.9689e-4, 3.5502e-4, 8,  0.010535, 0.65 },
    { "pc-ce", "gelu",     2.9959e-4, 0.0033142, 5,  0.018282, 0.35 },
    { "pn",    "gelu",     2.9878e-4, 1.4169e-4, 5,  0.058047, 0.7,  0.55,     0 },
    { "nn",    "gelu",     2.6908e-4, 0.0046099, 4,  0.068607, 0.5,  -0.2,     0.02 },
    { "ipc",   "leaky",    2.5256e-4, 0.032533,  8,  0.84953,  0.35 },
    { "bp-se", "gelu",     2.7488e-4, 0.0051207 },
    { "bp-ce", "hardtanh", 2.81e-4,   0.0014782 },
  },
  ["mlp-fashion"] = {
    { "pc-se", "gelu",     2.9722e-4, 0.0018383, 5,  0.026071, 0.1 },
    { "pc-ce", "gelu",     2.7707e-4, 8.4027e-4, 5,  0.013125, 0.4 },
    { "pn",    "gelu",     2.8371e-4, 4.7804e-4, 8,  0.012152, 0.55, 0.75,     0.02 },
    { "nn",    "leaky",    2.8486e-4, 2.52e-4,   6,  0.02808,  0.15, -0.9,     0.02 },
    { "ipc",   "leaky",    2.6913e-4, 0.011622,  8,  0.79969,  0.25 },
    { "bp-se", "relu",     2.7512e-4, 1.7171e-4 },
    { "bp-ce", "hardtanh", 2.7158e-4, 8.7318e-5 },
  },
  ["vgg5-cifar10"] = {
    { "pc-se", "gelu",     2.6577e-4, 0.006656,  7,  0.023487, 0.3 },
    { "pc-ce", "gelu",     2.641e-4,  1.2108e-5, 8,  0.014708, 0.05 },
    { "pn",    "gelu",     2.9969e-4, 3.7289e-5, 7,  0.036234, 0.1,  0.32297,  0.02 },
    { "nn",    "gelu",     2.6183e-4, 8.9925e-4, 7,  0.028016, 0.5,  -0.17877, 0.02 },
    { "ipc",   "hardtanh", 1.7498e-4, 2.5721e-5, 8,  0.74409,  0.65 },
    { "bp-se", "gelu",     2.7882e-4, 1.1082e-4 },
    { "bp-ce", "gelu",     2.9425e-4, 1.0034e-5 },
  },
  ["vgg5-cifar100"] = {
    { "pc-se", "leaky",    1.4797e-4, 1.5401e-4, 7,  0.014972, 0.35 },
    { "pc-ce", "hardtanh", 2.155e-4,  0.0075994, 12, 0.011511, 0.25 },
    { "pn",    "gelu",     4.1031e-5, 2.8443e-4, 8,  0.019234, 0.1,  0.1,      0 },
    { "nn",    "gelu",     7.6752e-5, 0.0042028, 12, 0.033254, 0.25, -0.15,    0.02 },
    { "ipc",   "leaky",    1.4175e-4, 3.6534e-4, 8,  0.88068,  0.55 },
    { "bp-se", "gelu",     1.989e-4,  1.3052e-4 },
    { "bp-ce", "hardtanh", 2.082e-4,  2.2143e-5 },
  },
  ["vgg5-tiny"] = {
    { "pc-se", "leaky",    4.7771e-5, 0.0055684, 8,  0.013003, 0.15 },
    { "pc-ce", "hardtanh", 4.4632e-5, 0.0014288, 7,  0.010044, 0.05 },
    { "pn",    "gelu",     7.2545e-5, 1.0237e-4, 4,  0.035893, 0.05, 0.1,      0 },
    { "nn",    "gelu",     1.3768e-4, 1.6046e-5, 8,  0.05736,  0.1,  -0.5,     0 },
    { "ipc",   "leaky",    2.1442e-5, 4.8758e-5, 7,  0.064649, 0.8 },
    { "bp-se", "leaky",    9.3769e-5, 4.6843e-4 },
    { "bp-ce", "hardtanh", 8.7099e-5, 2.0892e-5 },
  },
  ["vgg7-cifar100"] = {
    { "pc-se", "leaky",    1.8943e-4, 7.9685e-4, 12, 0.02102,  0.35 },
    { "pc-ce", "hardtanh", 1.1102e-4, 3.4192e-4, 11, 0.020272, 0.45 },
    { "pn",    "gelu",     1.2244e-4, 1.8352e-5, 11, 0.050388, 0.4,  0.1,      0 },
    { "nn",    "gelu",     1.1637e-4, 6.065e-4,  9,  0.07186,  0.85, -0.1,     0.02 },
    { "ipc",   "leaky",    3.4637e-5, 1.0912e-4, 12, 0.92846,  0.45 },
    { "bp-se", "gelu",     2.4928e-4, 3.3529e-5 },
    { "bp-ce", "hardtanh", 1.3293e-4, 0.0011362 },
  },
  ["vgg7-tiny"] = {
    { "pc-se", "leaky",    4.1876e-5, 3.4901e-5, 12, 0.020167, 0.3 },
    { "pc-ce", "hardtanh", 7.9619e-5, 3.5299e-5, 12, 0.022338, 0.55 },
    { "pn",    "leaky",    1.1185e-4, 6.549e-4,  12, 0.012682, 0.3,  0.25,     0.02 },
    { "nn",    "gelu",     6.6291e-5, 0.0070185, 12, 0.12324,  0.95, -0.9,     0 },
    { "ipc",   "hardtanh", 1.2305e-5, 0.0097249, 12, 0.014899, 0.7 },
    { "bp-se", "leaky",    1.585e-4,  2.098e-5 },
    { "bp-ce", "gelu",     2.9754e-4, 5.8126e-4 },
  },
}

local COMMON = {
  batch = 128,
  drop_last = true,
  bias = true,
  init = "uniform",
  init_bias = "uniform",
  optimizer = "adam",
  schedule = "0:1 0.1:1.1 cosine 1:0.1",
}

local NETWORKS = {
  mlp = { hidden = "3*fc128", epochs = 25 },
  vgg5 = { hidden = "conv128 f pool2 conv256 f pool2 conv512 f pool2 conv512 f pool2", epochs = 50 },
  vgg7 = { hidden = "conv128 f pool2 conv128 conv256 f pool2 conv256p0 conv512 f pool2 conv512p0", epochs = 50 },
}

local CLASSES = { mnist = 10, fashion = 10, cifar10 = 10, cifar100 = 100, tiny = 200 }
local DATA = {
  mnist = { data = "mnist", input_mean = 0.5, input_std = 0.5 },
  fashion = { data = "fashion", input_mean = 0.5, input_std = 0.5 },
  cifar10 = {
    data = "cifar10", flip = true, crop_shift = 4,
    input_mean = { 0.4914, 0.4822, 0.4465 }, input_std = { 0.2023, 0.1994, 0.2010 },
  },
  cifar100 = {
    data = "cifar100", flip = true, crop_shift = 4,
    input_mean = { 0.5071, 0.4867, 0.4408 }, input_std = { 0.2675, 0.2565, 0.2761 },
  },
  -- The benchmark takes its constants from a package that we have not read. These are ImageNet's usual ones.
  tiny = {
    data = "tiny_imagenet", flip = true, data_trim = 4, crop_shift = 4,
    input_mean = { 0.485, 0.456, 0.406 }, input_std = { 0.229, 0.224, 0.225 },
  },
}

local METHODS = {
  ["pc-se"] = { rule = "pc", output = "linear" },
  ["pc-ce"] = { rule = "pc", output = "softmax" },
  pn = { rule = "nudged", output = "linear" },
  nn = { rule = "nudged", output = "linear" },
  ipc = { rule = "ipc", output = "linear" },
  ["bp-se"] = { rule = "backprop", output = "linear" },
  ["bp-ce"] = { rule = "backprop", output = "softmax" },
}

---The nudge grows in size until that is 1. The VGGs then take +1 whatever the sign, and so end as plain PC.
---@param first number
---@param rise number
---@param network string
---@return number|function
local function rising_nudge(first, rise, network)
  if rise == 0 then return first end
  local sign = first < 0 and -1 or 1
  local last = network == "mlp" and sign or 1
  return by_epoch(function(epoch)
    local size = math.abs(first) + rise * (epoch - 1)
    return size < 1 and sign * size or last
  end)
end

---@param network string
---@param data string
---@param row table
---@return table
local function config(network, data, row)
  local method, activation, lr_w, weight_decay, iterations, lr_y, momentum_y, nudge, rise = table.unpack(row)
  local settings = {
    layers = NETWORKS[network].hidden .. " fc" .. CLASSES[data],
    epochs = NETWORKS[network].epochs,
    activation = activation,
    lr_w = lr_w,
    weight_decay = weight_decay,
    iterations = iterations,
    lr_y = lr_y,
    momentum_y = momentum_y,
    nudge = nudge and rising_nudge(nudge, rise, network),
  }
  for _, part in ipairs { COMMON, DATA[data], METHODS[method] } do
    for key, value in pairs(part) do settings[key] = value end
  end
  return settings
end

local family = {}
for task, rows in pairs(TUNED) do
  local network, data = task:match "(%w+)-(%w+)"
  for _, row in ipairs(rows) do family[task .. "-" .. row[1]] = config(network, data, row) end
end
return family
