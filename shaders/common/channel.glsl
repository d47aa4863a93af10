// One number from a pixel.
#pragma once
#include "color.glsl"

// By a menu that starts: red, green, blue, alpha, luma.
float pick(vec4 pixel, int item) {
  return item == 0 ? pixel.r : item == 1 ? pixel.g : item == 2 ? pixel.b
       : item == 3 ? pixel.a : luma(pixel.rgb);
}
