// The three passes of a unit that folds a frame into one element. It defines combine() first.
// Each pass folds runs of 1,024 in two levels, which keeps a long sum accurate.
const int STRIDE = 32, RUN = STRIDE * STRIDE;

vec4 element(int index) {
  if (PASSINDEX == 0) return X_AT(inputImage, index);
  else if (PASSINDEX == 1) return X_AT(runs, index);
  else return X_AT(groups, index);
}

vec4 fold() {
  int count = X_LENGTH(inputImage);
  for (int pass = 0; pass < PASSINDEX; pass++) count = (count + RUN - 1) / RUN;
  int first = X_INDEX * RUN, end = min(first + RUN, count);
  vec4 whole = vec4(0.0);
  for (int start = first; start < end; start += STRIDE) {
    vec4 part = element(start);
    for (int i = start + 1; i < min(start + STRIDE, end); i++) part = combine(part, element(i));
    whole = start == first ? part : combine(whole, part);
  }
  return whole;
}
