// A Gaussian blur whose cost does not grow with `sigma`. The picture is shrunk with a tent into
// `small`, blurred into `across` and `bell` with the variance that two tents leave, and enlarged
// with a tent again. Those targets have a margin in which the picture's edge pixels stand alone, so
// that clamping them is clamping the picture. The target `cell` is never drawn: its width is the
// factor, exactly as the size formulas rounded it.
#pragma once
#include "alpha.glsl"
#include "math.glsl"

// What is to be blurred, given a pixel of inputImage.
vec4 prepare(vec4 pixel);
// The unit's result, for which it calls blurred().
vec4 finish();

const int MARGIN = 2;

vec4 shrink(int factor) {
  ivec2 corner = (HERE - MARGIN) * factor;
  float width = float(factor), middle = 0.5 * (width - 1.0);
  vec4 sum = vec4(0.0);
  for (int y = -(factor / 2); y < factor + factor / 2; y++) {
    for (int x = -(factor / 2); x < factor + factor / 2; x++) {
      vec2 tent = width - abs(vec2(x, y) - middle);
      sum += tent.x * tent.y * prepare(FETCH(inputImage, corner + ivec2(x, y)));
    }
  }
  return sum / (width * width * width * width);
}

vec4 along_axis(int offset) {
  if (PASSINDEX == 2)
    return FETCH(small, HERE + ivec2(offset, 0));
  else
    return FETCH(across, HERE + ivec2(0, offset));
}

// Each weight comes from the last by a ratio, which is far cheaper than an exponential.
vec4 blur_axis(float factor) {
  float of_tents = factor > 1.0 ? (2.0 * factor * factor + 1.0) / 6.0 : 0.0;
  float variance = max((sigma * sigma - of_tents) / (factor * factor), 0.01);
  float ratio = exp(-0.5 / variance), decay = ratio * ratio, weight = 1.0, total = 1.0;
  vec4 sum = along_axis(0);
  for (int i = 1, reach = int(3.0 * sqrt(variance) + 0.7); i <= reach; i++) {
    weight *= ratio;
    ratio *= decay;
    sum += weight * (along_axis(-i) + along_axis(i));
    total += 2.0 * weight;
  }
  return sum / total;
}

vec4 blurred(vec2 xy) {
  return IMG_PIXEL(bell, xy / IMG_SIZE(cell).x + float(MARGIN));
}

void main() {
  if (PASSINDEX == 1)
    gl_FragColor = shrink(int(IMG_SIZE(cell).x));
  else if (PASSINDEX == 2 || PASSINDEX == 3)
    gl_FragColor = blur_axis(IMG_SIZE(cell).x);
  else if (PASSINDEX == 4)
    gl_FragColor = finish();
}
