/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Fills each channel from any channel of the picture or of a layer.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "A second source of channels."},
    {"NAME": "red", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
     "LABELS": ["red", "green", "blue", "alpha", "luma", "layer-red", "layer-green",
                "layer-blue", "layer-alpha", "layer-luma", "zero", "one"],
     "DESCRIPTION": "What becomes red."},
    {"NAME": "green", "TYPE": "long", "DEFAULT": 1,
     "VALUES": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
     "LABELS": ["red", "green", "blue", "alpha", "luma", "layer-red", "layer-green",
                "layer-blue", "layer-alpha", "layer-luma", "zero", "one"],
     "DESCRIPTION": "What becomes green."},
    {"NAME": "blue", "TYPE": "long", "DEFAULT": 2,
     "VALUES": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
     "LABELS": ["red", "green", "blue", "alpha", "luma", "layer-red", "layer-green",
                "layer-blue", "layer-alpha", "layer-luma", "zero", "one"],
     "DESCRIPTION": "What becomes blue."},
    {"NAME": "alpha", "TYPE": "long", "DEFAULT": 3,
     "VALUES": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
     "LABELS": ["red", "green", "blue", "alpha", "luma", "layer-red", "layer-green",
                "layer-blue", "layer-alpha", "layer-luma", "zero", "one"],
     "DESCRIPTION": "What becomes alpha."}
  ]
}*/
#include "../common/channel.glsl"

float take(int item) {
  if (item >= 10) return float(item - 10);
  return item < 5 ? pick(IMG_THIS_PIXEL(inputImage), item) : pick(IMG_THIS_PIXEL(layer), item - 5);
}

void main() {
  gl_FragColor = vec4(take(red), take(green), take(blue), take(alpha));
}
