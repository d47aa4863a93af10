// A Gaussian blur whose cost does not grow with `sigma`. The picture is shrunk with a tent into
// `small`, blurred into `across` and `bell` with the variance that two tents leave, and enlarged
// with a tent again. Those targets have a margin in which the picture's edge pixels stand alone, so
// that clamping them is clamping the picture. The target `cell` is never drawn: its width is the
// factor, exactly as the size formulas rounded it.
#pragma once
#include "alpha.glsl"

// What is to be blurred, given a pixel of inputImage.
vec4 prepare(vec4 pixel);
// The unit's result, for which it calls blurred().
vec4 finish();

const float MARGIN = 2.0;

// What the pass before this one gave.
vec4 previous(vec2 uv) {
  if (PASSINDEX == 1)
    return prepare(IMG_NORM_PIXEL(inputImage, uv));
  else if (PASSINDEX == 2)
    return IMG_NORM_PIXEL(small, uv);
  else
    return IMG_NORM_PIXEL(across, uv);
}

vec4 shrink(float factor) {
  vec2 pixel = 1.0 / IMG_SIZE(inputImage);
  vec2 middle = (gl_FragCoord.xy - MARGIN) * factor * pixel;
  if (factor == 1.0) return previous(middle);
  vec4 sum = vec4(0.0);
  for (float y = 0.5; y < factor; y++) {
    for (float x = 0.5; x < factor; x++) {
      vec2 away = vec2(x, y) * pixel, mirrored = vec2(-away.x, away.y);
      vec4 four = previous(middle - away) + previous(middle - mirrored) +
                  previous(middle + mirrored) + previous(middle + away);
      sum += (factor - x) * (factor - y) * four;
    }
  }
  return sum / (factor * factor * factor * factor);
}

// Each weight comes from the last by a ratio, which is far cheaper than an exponential.
vec4 blur_axis(float factor) {
  float of_tents = factor > 1.0 ? (2.0 * factor * factor + 1.0) / 6.0 : 0.0;
  float variance = max((sigma * sigma - of_tents) / (factor * factor), 0.01);
  float ratio = exp(-0.5 / variance), decay = ratio * ratio, weight = 1.0, total = 1.0;
  vec2 pixel = (PASSINDEX == 2 ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) / RENDERSIZE;
  vec2 uv = isf_FragNormCoord;
  vec4 sum = previous(uv);
  for (float i = 1.0, reach = 3.0 * sqrt(variance) + 0.7; i <= reach; i++) {
    weight *= ratio;
    ratio *= decay;
    sum += weight * (previous(uv - i * pixel) + previous(uv + i * pixel));
    total += 2.0 * weight;
  }
  return sum / total;
}

vec4 blurred(vec2 xy) {
  return IMG_PIXEL(bell, xy * (IMG_SIZE(inputImage) / RENDERSIZE) / IMG_SIZE(cell).x + MARGIN);
}

void main() {
  if (PASSINDEX == 1)
    gl_FragColor = shrink(IMG_SIZE(cell).x);
  else if (PASSINDEX == 2 || PASSINDEX == 3)
    gl_FragColor = blur_axis(IMG_SIZE(cell).x);
  else if (PASSINDEX == 4)
    gl_FragColor = finish();
}
