// The passes of a reduction, as struct lks_pass describes them: lks_elements is the first, and
// lks_nodes each later one.
#if LKS_REDUCES

// Neighbouring groups take neighbouring lines, which may share cache lines.
template <int LANES>
struct lks_piece {
    int64_t line, number, first;
    int n;

    __device__ explicit lks_piece(const lks_pass &pass)
    {
        const int64_t unit = (int64_t)blockIdx.x * (LKS_THREADS / LANES) + threadIdx.x / LANES;
        number = lks_divide(unit, pass.lines);
        line = unit - number * pass.lines.value;
        first = number << pass.piece_level;
        n = pass.count - first < 1 << pass.piece_level ? pass.count - first : 1 << pass.piece_level;
    }
};

LKS_INLINE lks_place lks_start_of(const lks_call &call, const lks_pass &pass, int64_t line)
{
    lks_place place = {};
    lks_seek(place, call, pass, pass.along, pass.rank, line);
    return place;
}

#define LKS_DECLARE_SUM(field, ...)                                                                \
    lks_long_sum rest##field;                                                                      \
    lks_exact sum##field = {&rest##field};
#define LKS_ADD_TERM(field, ...) sum##field.add(values.lks_f##field);
#define LKS_GATHER_SUM(field, ...) sum##field.gather(tree.mask(), tree.lane(), LKS_LANES);
#define LKS_WORDS(number) (pass.words + (piece.line * LKS_EXACT_SUMS + number) * LKS_PARTIAL_WORDS)
#define LKS_SHARE_SUM(field, T, number, ...) sum##field.add_to(LKS_WORDS(number));
#define LKS_PARTIAL(slot) ((int64_t *)call.slots[slot].data + place.at[slot])
#define LKS_FINISH_OWN_SUM(field, T, number, slot, is_partial)                                     \
    if (is_partial)                                                                                \
        lks_write_partial(sum##field.lengthen(), LKS_PARTIAL(slot));                               \
    else                                                                                           \
        values.lks_f##field = sum##field.rounded<T>();
#define LKS_FINISH_SHARED_SUM(field, T, number, slot, is_partial)                                  \
    if (is_partial)                                                                                \
        lks_write_partial(LKS_WORDS(number), LKS_PARTIAL(slot));                                   \
    else                                                                                           \
        values.lks_f##field = lks_rounded<T>(LKS_WORDS(number));

LKS_INLINE void lks_finish(const lks_call &call, const lks_place &place, lks_values &values,
                           const lks_node &node)
{
    lks_post(&call, &values, &node);
#define LKS_STORE_RESULT(slot, T) ((T *)call.slots[slot].data)[place.at[slot]] = values.lks_s##slot;
    LKS_RESULTS(LKS_STORE_RESULT)
}

LKS_KERNEL(lks_elements)
{
    constexpr int kTile = LKS_LANES * LKS_ELEMENTS;
    const lks_piece<LKS_LANES> piece(pass);
    if (piece.number >= pass.pieces)
        return;
    lks_stack stack;
    lks_tree<LKS_LANES, LKS_ELEMENTS> tree(call, stack);
    LKS_TERMS(LKS_DECLARE_SUM)
    const auto keep = [&](int i, const lks_values &values, const lks_node &node) {
        tree.keep(i, node);
        LKS_TERMS(LKS_ADD_TERM)
    };

    LKS_ROLLED
    for (int done = 0; done < piece.n;) {
        // The line's start is found afresh, which spares the registers that would keep it.
        int64_t line = piece.line;
        asm volatile("" : "+l"(line));
        const lks_place start = lks_start_of(call, pass, line);
        lks_cursor cursor = lks_find(call, pass, start, piece.first + done);
        const int rest = piece.n - done;
        int tiles = pass.near ? (cursor.left < rest ? (int)cursor.left : rest) / kTile : 0;
        if (tiles == 0) {
            lks_map_ragged<LKS_LANES>(call, pass, start, piece.first + done + tree.lane(),
                                      (rest < kTile ? rest : kTile) - tree.lane(), keep);
            if (rest >= kTile)
                tree.end_whole_tile();
            done += kTile;
            continue;
        }
        done += tiles * kTile;
        lks_advance(cursor.place, call, 0, tree.lane());
        lks_addresses first(call, cursor.place);
        LKS_ROLLED
        for (; tiles > 0; tiles--) {
            lks_map_straight<LKS_LANES>(call, pass, first, keep);
            tree.end_whole_tile();
        }
    }
    tree.end_piece(piece.n % kTile);
    LKS_TERMS(LKS_GATHER_SUM)
    if (tree.lane() > 0)
        return;
    if (pass.out) {
        tree.hand_on(pass, piece.line, piece.number, piece.n);
        LKS_TERMS(LKS_SHARE_SUM)
        return;
    }
    const lks_place place = lks_start_of(call, pass, piece.line);
    lks_values values;
    LKS_TERMS(LKS_FINISH_OWN_SUM)
    lks_finish(call, place, values, tree.total(pass, piece.line, piece.n));
}

LKS_KERNEL(lks_nodes)
{
    constexpr int kTile = 32 * LKS_NODES;
    const lks_piece<32> piece(pass);
    if (piece.number >= pass.pieces)
        return;
    lks_stack stack;
    lks_tree<32, LKS_NODES> tree(call, stack);
    const lks_node *in = (const lks_node *)pass.in + piece.line * pass.count + piece.first;
    LKS_ROLLED
    for (int done = 0; done < piece.n; done += kTile) {
        const int first = done + tree.lane();
        lks_node nodes[LKS_NODES];
#pragma unroll
        for (int i = 0; i < LKS_NODES; i++)
            nodes[i] = in[first + 32 * i < piece.n ? first + 32 * i : 0];
#pragma unroll
        for (int i = 0; i < LKS_NODES; i++)
            if (first + 32 * i < piece.n)
                tree.keep(i, nodes[i]);
        if (piece.n - done >= kTile)
            tree.end_whole_tile();
    }
    tree.end_piece(piece.n % kTile);
    if (tree.lane() > 0)
        return;
    if (pass.out) {
        tree.hand_on(pass, piece.line, piece.number, piece.n);
        return;
    }
    const lks_place place = lks_start_of(call, pass, piece.line);
    lks_values values;
    LKS_TERMS(LKS_FINISH_SHARED_SUM)
    lks_finish(call, place, values, tree.total(pass, piece.line, piece.n));
}

#endif
