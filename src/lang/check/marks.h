// What a buffer's marks promise (lang/text/marks.h). They are comments, and so cannot make a
// program invalid: one that is not true gets a warning, and is dropped.
#pragma once

#include "lang/types/site.h"

namespace uir {

void check_marks(Checking& checking, NodeId buffer);
// `storage` is what a store writes.
void check_marks_allow(Checking& checking, NodeId storage, NodeId store);

}  // namespace uir
