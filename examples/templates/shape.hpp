#pragma once

namespace geo {
struct Span {
    int first, last;
};
} // namespace geo
