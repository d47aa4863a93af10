/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Makes the picture transparent where a mask is dark or transparent.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "mask", "TYPE": "image", "DESCRIPTION": "Stretched to the picture's size."},
    {"NAME": "channel", "TYPE": "long", "DEFAULT": 4, "VALUES": [0, 1, 2, 3, 4],
     "LABELS": ["red", "green", "blue", "alpha", "luma"],
     "DESCRIPTION": "What to read from the mask. Its alpha multiplies the others."},
    {"NAME": "invert", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Keep what would be removed, and remove the rest."}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/channel.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float kept = clamp(pick(premultiply(IMG_THIS_PIXEL(mask)), channel), 0.0, 1.0);
  gl_FragColor = vec4(pixel.rgb, pixel.a * (invert ? 1.0 - kept : kept));
}
