// RUN: pumice-opt %s --tile-narrow-arithmetic | %compare

// A byte minus 8 is exact in f16, and the scale is f16 already, so no f32 is
// left.

func.func @dequantize(%q: tensor<64xi8>, %scale: tensor<64xf16>) -> tensor<64xf16> {
  %zero_point = arith.constant dense<8.0> : tensor<64xf32>
  %float = arith.uitofp %q : tensor<64xi8> to tensor<64xf32>
  %centred = arith.subf %float, %zero_point : tensor<64xf32>
  %wide_scale = arith.extf %scale : tensor<64xf16> to tensor<64xf32>
  %product = arith.mulf %centred, %wide_scale : tensor<64xf32>
  %weight = arith.truncf %product : tensor<64xf32> to tensor<64xf16>
  return %weight : tensor<64xf16>
}

// After:
// func.func @dequantize(%q: tensor<64xi8>, %scale: tensor<64xf16>) -> tensor<64xf16> {
//   %float = arith.uitofp %q : tensor<64xi8> to tensor<64xf16>
//   %offset = arith.constant dense<-8.000000e+00> : tensor<64xf16>
//   %centred = arith.addf %float, %offset fastmath<reassoc,nsz> : tensor<64xf16>
//   %weight = arith.mulf %centred, %scale : tensor<64xf16>
//   return %weight : tensor<64xf16>
// }
