// The Sobel gradient of inputImage's premultiplied colors.
#pragma once
#include "math.glsl"

vec3 at(float x, float y) {
  vec4 pixel = NEIGHBOR(inputImage, x, y);
  return pixel.rgb * pixel.a;
}

void sobel(float reach, out vec3 dx, out vec3 dy) {
  vec3 rising = at(reach, reach) - at(-reach, -reach);
  vec3 falling = at(reach, -reach) - at(-reach, reach);
  dx = rising + falling + 2.0 * (at(reach, 0.0) - at(-reach, 0.0));
  dy = rising - falling + 2.0 * (at(0.0, reach) - at(0.0, -reach));
}
