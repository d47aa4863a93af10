// The least or greatest value in a square, found along rows and then along columns.
#pragma once
#include "alpha.glsl"
#include "math.glsl"

vec4 extreme(vec4 a, vec4 b);

vec4 along_axis(int offset) {
  if (PASSINDEX == 0)
    return premultiply(NEIGHBOR(inputImage, offset, 0));
  else
    return NEIGHBOR(rows, 0, offset);
}

void main() {
  vec4 found = along_axis(0);
  for (int i = 1; i <= radius; i++)
    found = extreme(found, extreme(along_axis(-i), along_axis(i)));
  if (PASSINDEX == 0) {
    gl_FragColor = found;
  } else {
    vec4 pixel = IMG_THIS_PIXEL(inputImage), result = unpremultiply(found);
    gl_FragColor = alpha_only && pixel.a > 0.0 ? vec4(pixel.rgb, result.a) : result;
  }
}
