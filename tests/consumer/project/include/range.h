#pragma once

struct Range {
    int count;
};
