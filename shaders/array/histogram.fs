/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Counts the elements of each frame in even bins, channel by channel, as a 1-D array of integers.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "bins", "TYPE": "long", "DEFAULT": 256, "MIN": 1, "MAX": 4096,
     "DESCRIPTION": "How many bins there are. The time grows with it."},
    {"NAME": "low", "TYPE": "float", "DEFAULT": 0,
     "DESCRIPTION": "Where the first bin starts. Lesser values and NaN are not counted."},
    {"NAME": "high", "TYPE": "float", "DEFAULT": 1,
     "DESCRIPTION": "The last value in the last bin. Greater values are not counted."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": "inputImage", "FORMAT": "int"}],
  "X_REQUIRES": {"$high > $low": "high must be greater than low"},
  "X_SIZE": {"LENGTH": "$bins"},
  "PASSES": [{"TARGET": "counts", "WIDTH": "ceil($bins / 2)", "HEIGHT": "$inputImage.height"}, {}]
}*/

// A row of texels has fewer than 65,536, so each half of a word counts one bin.
ivec4 countPair() {
  ivec2 size = ivec2(IMG_SIZE(inputImage));
  int row = size.y - 1 - int(gl_FragCoord.y), even = 2 * int(gl_FragCoord.x);
  int end = min(size.x, X_LENGTH(inputImage) - row * size.x);
  ivec4 pair = ivec4(0);
  for (int x = 0; x < end; x++) {
    vec4 value = texelFetch(inputImage, ivec2(x, gl_FragCoord.y), 0);
    ivec4 inside = ivec4(greaterThanEqual(value, vec4(low))) & ivec4(lessThanEqual(value, vec4(high)));
    ivec4 bin = min(ivec4((value - low) * float(bins) / (high - low)), bins - 1) - even;
    pair += inside * (ivec4(equal(bin, ivec4(0))) + (ivec4(equal(bin, ivec4(1))) << 16));
  }
  return pair;
}

void main() {
  if (PASSINDEX == 0) {
    gl_FragColor = countPair();
  } else {
    for (int row = 0; row < int(IMG_SIZE(counts).y); row++)
      gl_FragColor += texelFetch(counts, ivec2(X_INDEX / 2, row), 0) >> X_INDEX % 2 * 16 & 0xffff;
  }
}
