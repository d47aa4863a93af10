/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Replaces square blocks, counted from the top left, with their mean color.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": "2 * $size"},
    {"NAME": "size", "TYPE": "long", "DEFAULT": 16, "MIN": 1, "MAX": 1024, "X_UNIT": "pixels",
     "DESCRIPTION": "The side of a block."}
  ],
  "PASSES": [
    {"TARGET": "rows", "WIDTH": "ceil($inputImage.width / $size)", "HEIGHT": "$inputImage.height"},
    {"TARGET": "blocks", "WIDTH": "ceil($inputImage.width / $size)",
     "HEIGHT": "ceil($inputImage.height / $size)"},
    {}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

// Pass 0 sums each block's rows, and pass 1 its columns. Pass 2 spreads the means.
vec4 along_axis(int at) {
  if (PASSINDEX == 0)
    return premultiply(FETCH(inputImage, ivec2(at, HERE.y)));
  else
    return FETCH(rows, ivec2(HERE.x, int(IMG_SIZE(rows).y) - 1 - at));
}

vec4 block_mean(int block, int pixels) {
  int first = block * size, end = min(first + size, pixels);
  vec4 sum = vec4(0.0);
  for (int i = first; i < end; i++)
    sum += along_axis(i);
  return sum / float(end - first);
}

void main() {
  if (PASSINDEX == 0) {
    gl_FragColor = block_mean(HERE.x, int(IMG_SIZE(inputImage).x));
  } else if (PASSINDEX == 1) {
    gl_FragColor = unpremultiply(block_mean(int(RENDERSIZE.y) - 1 - HERE.y, int(IMG_SIZE(inputImage).y)));
  } else {
    vec2 at = vec2(isf_FragNormCoord.x, 1.0 - isf_FragNormCoord.y) * IMG_SIZE(inputImage);
    ivec2 block = ivec2(at / float(size));
    gl_FragColor = FETCH(blocks, ivec2(block.x, int(IMG_SIZE(blocks).y) - 1 - block.y));
  }
}
