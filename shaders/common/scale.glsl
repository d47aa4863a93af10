// Scales one axis at a time, by the unit's menu `method`. The kernel widens as the picture shrinks,
// so nothing aliases, and it is cut off at the picture's edges.
#pragma once
#include "alpha.glsl"
#include "math.glsl"

const int LANCZOS = 0, BICUBIC = 1, BILINEAR = 2, AREA = 3, NEAREST = 4;

float kernel(float x) {
  if (method == BILINEAR) return max(1.0 - x, 0.0);
  if (method == BICUBIC)
    return x < 1.0 ? 1.0 + x * x * (1.5 * x - 2.5) : -0.5 * (x - 1.0) * (x - 2.0) * (x - 2.0);
  // sin(3a) follows from sin(a).
  float a = max(x, 1e-3) * TURN / 6.0, sine = sin(a);
  return sine * sine * (3.0 - 4.0 * sine * sine) / (3.0 * a * a);
}

// Pass 0 scales the rows of inputImage into `rows`, and pass 1 scales the columns of that.
vec4 along_axis(int at) {
  if (PASSINDEX == 0)
    return premultiply(texelFetch(inputImage, ivec2(at, gl_FragCoord.y), 0));
  else
    return texelFetch(rows, ivec2(gl_FragCoord.x, at), 0);
}

// The premultiplied pixel at `at`, in a line of `from` pixels that has been scaled to `to`.
vec4 scale_axis(float at, float from, float to) {
  float ratio = from / to, center = at * ratio, width = max(ratio, 1.0);
  float reach = method == AREA ? 0.5 * ratio + 0.5 : float(3 - method) * width;
  float first = floor(center - reach + 0.5), last = ceil(center + reach - 1.5);
  if (method == NEAREST || from == to) first = last = clamp(floor(center + 1e-3), 0.0, from - 1.0);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (float i = max(first, 0.0); i <= min(last, from - 1.0); i++) {
    float away = abs(i + 0.5 - center);
    float weight = method == AREA ? min(reach - away, min(ratio, 1.0)) : kernel(away / width);
    if (first == last) weight = 1.0;
    sum += weight * along_axis(int(i));
    total += weight;
  }
  return total > 0.0 ? sum / total : vec4(0.0);
}

// Straight alpha, rid of the kernel's overshoot.
vec4 settle(vec4 pixel) {
  return pixel.a > 1e-4 ? vec4(pixel.rgb / pixel.a, min(pixel.a, 1.0)) : vec4(0.0);
}
