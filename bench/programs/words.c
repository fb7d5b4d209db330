// The job of words.bend, with the same kind of map: a crit-bit tree, here over C strings and changed in place.
#include "twin.h"
#ifndef SIZE
#define SIZE 100000
#endif
enum { TEXTS = 8, LONGEST = 12 };

// A leaf has no children. A node holds the first bit at which its keys differ.
typedef struct Map {
  struct Map *child[2];
  u32 bit, count;
  char key[];
} Map;

static size_t word(u32 i, char *key) {
  char digits[LONGEST];
  size_t count = 0, length = 0;
  u32 number = noise(noise(i) % (SIZE / 10 + 1)) >> 12;
  do digits[count++] = (char)('0' + number % 10);
  while (number /= 10);
  key[length++] = 'w';
  while (count) key[length++] = digits[--count];
  key[length] = 0;
  return length;
}

static int side(const char *key, size_t length, u32 bit) {
  return bit / 8 < length && key[bit / 8] >> (7 - bit % 8) & 1;
}

static Map *nearest(Map *map, const char *key, size_t length) {
  while (map->child[0]) map = map->child[side(key, length, map->bit)];
  return map;
}

static u32 get(Map *map, const char *key, size_t length) {
  if (!map) return 0;
  Map *leaf = nearest(map, key, length);
  return strcmp(leaf->key, key) == 0 ? leaf->count : 0;
}

static Map *new_leaf(const char *key, size_t length, u32 count) {
  Map *leaf = malloc(sizeof(Map) + length + 1);
  *leaf = (Map){.count = count};
  memcpy(leaf->key, key, length + 1);
  return leaf;
}

static void set(Map **map, const char *key, size_t length, u32 count) {
  if (!*map) {
    *map = new_leaf(key, length, count);
    return;
  }
  Map *leaf = nearest(*map, key, length);
  u32 at = 0;
  while (key[at] && key[at] == leaf->key[at]) at++;
  if (key[at] == leaf->key[at]) {
    leaf->count = count;
    return;
  }
  u32 bit = 8 * at + __builtin_clz(key[at] ^ leaf->key[at]) - 24;
  while ((*map)->child[0] && (*map)->bit < bit) map = &(*map)->child[side(key, length, (*map)->bit)];
  Map *node = malloc(sizeof(Map));
  int high = side(key, length, bit);
  node->bit = bit;
  node->child[high] = new_leaf(key, length, count);
  node->child[!high] = *map;
  *map = node;
}

// Frees the map as it goes.
static u32 digest(Map *map, u32 total) {
  total = map->child[0] ? digest(map->child[1], digest(map->child[0], total)) : total * 31 + map->count;
  free(map);
  return total;
}

int main(void) {
  u32 total = 0;
#pragma omp parallel for reduction(+ : total)
  for (u32 text = 0; text < TEXTS; text++) {
    Map *counts = NULL;
    for (u32 i = 0; i < SIZE; i++) {
      char key[LONGEST];
      size_t length = word(text * SIZE + i, key);
      set(&counts, key, length, get(counts, key, length) + 1);
    }
    total += digest(counts, 0);
  }
  printf("%u\n", total);
}
