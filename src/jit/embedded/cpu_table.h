/* The one symbol that compiled code for the CPU exports. */
__attribute__((visibility("default"))) const struct lks_loops lks_loops = {
    .map = lks_map_entry,
#if LKS_REDUCES
    .absorb = lks_absorb_entry,
    .halve = lks_halve_entry,
    .join = lks_join_entry,
    .identity = lks_identity_entry,
    .post = lks_post_entry,
#if LKS_HAS_SUMS
    .map_sums = lks_map_sums_entry,
#endif
#if LKS_POOL
    .pool = lks_pool_entry,
#endif
#if LKS_SUM_LANES
    .sum_rows = lks_sum_rows_entry,
#endif
#if LKS_BAND_COLUMNS
    .fold_bands = lks_fold_bands_entry,
#endif
#endif
};
