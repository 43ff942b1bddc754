return preset "pc1/fcn-mnist" { data = "fashion" }
