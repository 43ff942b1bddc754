-- The paper gives no rates. This looks, on held-out images, for ones at which its equations learn well with feedback
-- errors and reconstruction both switched on.
local searches = include "../lib/searches.lua"

local score = searches.accuracy_and_psnr(5)
local whole = preset "released/fcn-mnist" {
  init = "balanced", output = "relu_pass", predictions = "live", feedback = "transpose", readout = "settle",
  optimizer = "sgd", lr_y = 0.05, lambda_b = 1e-4, lr_w = 0.3, beta_c = 1, beta_r = 1e-4,
}
local plain = { iterations = 5, input_mean = 0, input_std = 1 }
local fcn = whole(plain) { name = "FCN", train_limit = 6000 }
local cnn = preset "equations/cnn-mnist"(plain) { name = "CNN", train_limit = 800 }

local function trial(validation) return { epochs = 3, validation = validation, test_limit = 32 } end

local function drawn(network, count, lr_w, beta_r)
  return cross({ network }, search {
    count = count, lr_w = lr_w, beta_r = beta_r,
    lr_y = { 0.1, 0.3, 0.5 }, lambda_b = { 1e-4, 1e-3, 1e-2 }, init = { "balanced", "xavier" },
  })
end

local random = {
  name = "random:", trial = trial(500), keep = 1 / 4, score = score,
  arms = join(
    drawn(fcn, 16, { 0.03, 0.1, 0.3 }, { 1e-3, 1e-2 }),
    drawn(cnn, 8, { 0.01, 0.03, 0.1 }, { 1e-4, 1e-3 })
  ),
}

-- The best of those have the highest lr_w and the lowest lambda_b. So: higher rates, and gentler inference.
local faster = {
  name = "higher rates:", trial = trial(500), keep = 1 / 3, score = score,
  arms = join(
    cross({ fcn { beta_r = 0.01 } }, grid { lr_w = { 0.3, 0.6, 1, 2 }, lr_y = { 0.03, 0.1, 0.2 } }),
    cross({ cnn }, grid { lr_w = { 0.1, 0.2, 0.4 }, lr_y = { 0.1, 0.2 } })
  ),
}

-- On the whole training set the best FCNs get worse after their first epoch, so none is dropped early, and four
-- with weaker reconstruction and more iterations join them.
local long = {
  name = "all images:", trial = trial(5000), score = score,
  arms = join(
    cross({ whole(plain) { name = "FCN", beta_r = 0.01 } },
      zip { lr_w = { 0.3, 0.6, 1, 2 }, lr_y = { 0.1, 0.2, 0.1, 0.03 } }),
    cross({ whole { name = "FCN, standardised" } }, zip {
      iterations = { 10, 10, 10, 20 },
      lr_y = { 0.1, 0.1, 0.1, 0.05 },
      lr_w = { 0.3, 0.1, 0.3, 0.3 },
      beta_r = { 1e-4, 1e-4, 1e-3, 1e-4 },
    })
  ),
}

-- With the label's feedback error left out, a stable rate, and a rate of its own for each link.
local cured = {
  name = "cured:", trial = { epochs = 2, validation = 5000 }, score = score,
  arms = cross({ preset "equations/fcn-mnist" { name = "FCN" } }, {
    { lambda_b = { 1e-5, "...", 0 } },
    { lambda_b = { 1e-3, "...", 0 } },
    { lambda_b = { 0.1, "...", 0 } },
    { lr_w = 0.3 },
  }),
}

return tune(searches.in_stages {
  title = "Tuning the paper's equations", by = "layers", rungs = { 1 }, quick = { train_limit = 128 },
  random, faster, long, cured,
})
