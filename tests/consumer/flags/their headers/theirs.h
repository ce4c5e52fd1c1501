#define THEIRS 3
