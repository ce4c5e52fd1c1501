#ifndef KLI_TREE_H
#define KLI_TREE_H

/* With all that is in it, as far as that can be removed. Follows no link. */
void kli_remove_tree(const char *folder);

#endif
