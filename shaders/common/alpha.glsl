// Wires have straight alpha, but only premultiplied pixels can be added and averaged.
#pragma once

vec4 premultiply(vec4 pixel) {
  return vec4(pixel.rgb * pixel.a, pixel.a);
}

vec4 unpremultiply(vec4 pixel) {
  return pixel.a > 0.0 ? vec4(pixel.rgb / pixel.a, pixel.a) : vec4(0.0);
}

// Of premultiplied pixels.
vec4 over(vec4 above, vec4 below) {
  return above + below * (1.0 - above.a);
}

// Of straight pixels.
vec4 crossfade(vec4 from, vec4 to, float amount) {
  return unpremultiply(mix(premultiply(from), premultiply(to), amount));
}
