-- With the settings that were chosen on MNIST.
return preset "pc/fcn-mnist" { data = "fashion" }
