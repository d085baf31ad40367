// How a group of LANES threads turns the values of a piece into nodes, tile by tile.
#if LKS_REDUCES

static_assert(sizeof(lks_node) <= LKS_NODE_BYTES);

template <int LANES>
struct lks_group {
    static __device__ int lane() { return threadIdx.x % LANES; }
    static __device__ unsigned mask() { return ~0U >> (32 - LANES) << (threadIdx.x % 32 - lane()); }

    static __device__ void meet()
    {
        if (LANES > 1)
            __syncwarp(mask());
    }

    // The first of each 2 * distance lanes takes in its sibling, if that lies within `lanes`.
    static __device__ lks_node climb(const lks_call &call, lks_node node, int lanes)
    {
#pragma unroll
        for (int distance = 1; distance < LANES; distance *= 2) {
            uint32_t words[sizeof node / 4];
            memcpy(words, &node, sizeof node);
#pragma unroll
            for (uint32_t &word : words)
                word = __shfl_down_sync(mask(), word, distance);
            lks_node right;
            memcpy(&right, words, sizeof right);
            if (lane() % (2 * distance) == 0 && lane() + 2 * distance <= lanes)
                node = lks_combine(&call, node, right);
        }
        return node;
    }
};

#if LKS_ORDERED

template <int N>
LKS_INLINE lks_node lks_node_of(const lks_call &call, const lks_node *nodes)
{
    if constexpr (N == 1)
        return nodes[0];
    else
        return lks_combine(&call, lks_node_of<N / 2>(call, nodes),
                           lks_node_of<N / 2>(call, nodes + N / 2));
}

// A node for each binary digit of the number of whole tiles so far.
struct lks_stack {
    lks_node levels[LKS_MAX_PIECE_LEVEL + 1];
};

// Shared memory transposes a tile's nodes, so that each lane combines N neighbours; a tree over the
// lanes follows. Nothing is padded: the user's operator sees only true nodes, left before right.
template <int LANES, int N>
struct lks_tree : lks_group<LANES> {
    using lks_group<LANES>::lane;
    static constexpr int kTile = LANES * N;
    const lks_call &call;
    lks_stack &stack;
    lks_node *tile; // a gap behind each lane's nodes spreads the lanes over the banks
    int tiles = 0;

    // The stack's lowest levels. Elements stream through the cache, and drive local memory out.
    static constexpr int kLowLevels = sizeof(lks_node) <= 8 ? 4 : 1;
    lks_node low[kLowLevels] = {};

    __device__ lks_tree(const lks_call &call, lks_stack &stack) : call(call), stack(stack)
    {
        __shared__ lks_node shared[LKS_THREADS * (N + 1)];
        tile = shared + (threadIdx.x - lane()) * (N + 1);
    }

    __device__ void keep(uint32_t i, const lks_node &node)
    {
        tile[i * LANES + i * LANES / N + lane() + (LANES > N ? lane() / N : 0)] = node;
    }

    template <int LEVEL>
    __device__ void push(lks_node node)
    {
        if constexpr (LEVEL < kLowLevels) {
            if (tiles >> LEVEL & 1)
                push<LEVEL + 1>(lks_combine(&call, low[LEVEL], node));
            else
                low[LEVEL] = node;
        } else {
            int level = LEVEL;
            LKS_ROLLED
            for (; tiles >> level & 1; level++)
                node = lks_combine(&call, stack.levels[level], node);
            stack.levels[level] = node;
        }
    }

    __device__ void end_whole_tile()
    {
        this->meet();
        lks_node node = lks_node_of<N>(call, tile + lane() * (N + 1));
        this->meet();
        node = this->climb(call, node, LANES);
        if (lane() == 0)
            push<0>(node);
        tiles++;
    }

    // Leaves the node over each binary block of the last n < kTile values where that block starts.
    __device__ void end_piece(int n)
    {
        if (n == 0)
            return;
        lks_node *const nodes = tile + lane() * (N + 1);
        const int rest = n - lane() * N;
        this->meet();
        if (rest >= N) {
            nodes[0] = lks_node_of<N>(call, nodes);
        } else {
            LKS_ROLLED
            for (int size = 1; 2 * size <= rest; size *= 2) {
                LKS_ROLLED
                for (int i = 0; i + 2 * size <= rest; i += 2 * size)
                    nodes[i] = lks_combine(&call, nodes[i], nodes[i + size]);
            }
        }
        nodes[0] = this->climb(call, nodes[0], n / N);
        this->meet();
    }

    // The rest is for the first lane. The node over the binary block of 2^level of all n values.
    __device__ lks_node block(int n, int level) const
    {
        const uint32_t start = n % kTile >> (level + 1) << (level + 1);
        const int height = level + __clz(kTile) - 31;
        if (height < 0)
            return tile[start + start / N];
        if (height >= kLowLevels)
            return stack.levels[height];
        lks_node node = low[0];
#pragma unroll
        for (int i = 1; i < kLowLevels; i++)
            if (height == i)
                node = low[i];
        return node;
    }

    __device__ static lks_node *blocks_of(const lks_pass &pass, int64_t line)
    {
        return (lks_node *)pass.blocks + line * __popcll(pass.length);
    }

    __device__ void hand_on(const lks_pass &pass, int64_t line, int64_t piece, int n) const
    {
        LKS_ROLLED
        for (int rest = n; rest > 0; rest &= rest - 1) {
            const int level = __ffs(rest) - 1;
            *(level == pass.piece_level
                  ? (lks_node *)pass.out + line * (pass.count >> level) + piece
                  : blocks_of(pass, line) + __popcll(pass.count >> (level + 1))) = block(n, level);
        }
    }

    // The line's own blocks, largest first, then those that earlier passes left.
    __device__ lks_node total(const lks_pass &pass, int64_t line, int n) const
    {
        lks_node node;
        if (n == 0)
            lks_identity(&call, &node);
        LKS_ROLLED
        for (int rest = n, level; rest > 0; rest -= 1 << level) {
            level = 31 - __clz(rest);
            node = rest == n ? block(n, level) : lks_combine(&call, node, block(n, level));
        }
        LKS_ROLLED
        for (int i = __popc(n); pass.in && i < __popcll(pass.length); i++)
            node = lks_combine(&call, node, blocks_of(pass, line)[i]);
        return node;
    }
};

#else

struct lks_stack {
};

// Where order cannot matter, there are only built-in operators, whose identity changes nothing.
template <int LANES, int N>
struct lks_tree : lks_group<LANES> {
    const lks_call &call;
    lks_node node;

    __device__ lks_tree(const lks_call &call, lks_stack &) : call(call)
    {
        lks_identity(&call, &node);
    }

    __device__ void keep(uint32_t, const lks_node &next) { node = lks_combine(&call, node, next); }

    __device__ void end_whole_tile() {}

    __device__ void end_piece(int) { node = this->climb(call, node, LANES); }

    __device__ void hand_on(const lks_pass &pass, int64_t line, int64_t piece, int) const
    {
        ((lks_node *)pass.out)[line * pass.pieces + piece] = node;
    }

    __device__ lks_node total(const lks_pass &, int64_t, int) const { return node; }
};

#endif
#endif
