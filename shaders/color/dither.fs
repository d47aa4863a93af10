/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Rounds to a few levels, with a fine pattern that keeps the tones between them.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "levels", "TYPE": "long", "DEFAULT": 4, "MIN": 2, "MAX": 256,
     "DESCRIPTION": "How many values there are from 0 to 1."},
    {"NAME": "pattern", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1],
     "LABELS": ["bayer", "random"], "DESCRIPTION": "An ordered 8 by 8 pattern, or noise."}
  ]
}*/
#include "../common/math.glsl"
#include "../common/random.glsl"

// The bits of x ^ y and of y, interleaved and reversed.
float bayer(ivec2 xy) {
  ivec3 bits = ivec3(0, 1, 2);
  ivec3 digits = 2 * ((ivec3(xy.x ^ xy.y) >> bits) & 1) + ((ivec3(xy.y) >> bits) & 1);
  return (dot(vec3(digits), vec3(16.0, 4.0, 1.0)) + 0.5) / 64.0;
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float offset = pattern == 0 ? bayer(HERE) : 0.5 + 0.5 * random3(ivec3(HERE, 0), 0).x;
  float steps = float(levels - 1);
  gl_FragColor = vec4(floor(pixel.rgb * steps + offset) / steps, pixel.a);
}
