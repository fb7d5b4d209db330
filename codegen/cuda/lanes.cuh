// Moving values between the lanes of a warp, all of which take part.

HOT u32 lane() { return threadIdx.x % WARP_SIZE; }

HOT u32 warp() { return threadIdx.x / WARP_SIZE; }

// A value as the registers that hold it.
template <class T> struct Words {
  static constexpr u32 COUNT = (sizeof(T) + 3) / 4;
  u32 at[COUNT];
};

template <class T> HOT Words<T> to_words(T value) {
  Words<T> words = {};
  memcpy(&words, &value, sizeof(T));
  return words;
}

template <class T> HOT T from_words(Words<T> words) {
  T value;
  memcpy(&value, &words, sizeof(T));
  return value;
}

// The value of another lane, whose number wraps.
template <class T> HOT T from_lane(T value, u32 source) {
  Words<T> words = to_words(value);
#pragma unroll
  for (u32 word = 0; word < words.COUNT; word++)
    words.at[word] = __shfl_sync(ALL_LANES, words.at[word], source % WARP_SIZE);
  return from_words(words);
}
