// Reads the premultiplied target `weighted` anywhere, by the unit's menu `edge`.
#pragma once

// `reach` is how many of the picture's pixels the sample stands for, which sizes a soft border.
vec4 sample_with_edge(vec2 xy, float reach) {
  vec2 size = IMG_SIZE(weighted);
  vec2 cover = vec2(1.0);
  if (edge == 0) cover = clamp(min(xy, size - xy) / reach + 0.5, 0.0, 1.0);
  if (edge == 2) xy = mod(xy, size);
  if (edge == 3) xy = size - abs(mod(xy, 2.0 * size) - size);
  return cover.x * cover.y * IMG_PIXEL(weighted, xy);
}
