/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Adds film grain, which is new in each frame and strongest in the midtones.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.04, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Its standard deviation at middle gray."},
    {"NAME": "size", "TYPE": "float", "DEFAULT": 1.5, "MIN": 1, "MAX": 64, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of a grain."},
    {"NAME": "saturation", "TYPE": "float", "DEFAULT": 0.2, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much the channels differ."},
    {"NAME": "seed", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 9999,
     "DESCRIPTION": "Picks another random pattern."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/random.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec2 at = (gl_FragCoord.xy - 0.5) / size, part = fract(at);
  ivec3 cell = ivec3(at, FRAMEINDEX);
  vec4 weights = vec4(1.0 - part.x, part.x, 1.0 - part.x, part.x) * vec4(1.0 - part.yy, part.yy);
  // Weights of length 1 give every pixel the same variance.
  weights = normalize(weights) * sqrt(3.0);
  vec3 grain = weights.x * random3(cell, seed) + weights.y * random3(cell + ivec3(1, 0, 0), seed) +
               weights.z * random3(cell + ivec3(0, 1, 0), seed) +
               weights.w * random3(cell + ivec3(1, 1, 0), seed);
  grain = mix(vec3(dot(grain, vec3(sqrt(1.0 / 3.0)))), grain, saturation);
  grain /= sqrt(1.0 - 0.8453 * saturation * (1.0 - saturation));
  float tone = clamp(luma(pixel.rgb), 0.0, 1.0);
  gl_FragColor = vec4(pixel.rgb + amount * 2.0 * sqrt(tone * (1.0 - tone)) * grain, pixel.a);
}
