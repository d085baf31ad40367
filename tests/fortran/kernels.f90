! The user's own kernels.
program kernels
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  type(lks_kernel) :: kernel

  call start()
  call maps_and_reductions()
  call masks_and_positions()
  call own_operator()
  call most_arguments()
  call faults()
  call finish()

contains

  subroutine maps_and_reductions()
    real(real64) :: x(30, 20), y(30, 20), before(30, 20), norm, norms(30), expected(30)
    character(80) :: padded

    x = reshape(reals(600), shape(x))
    before = reshape(reals(600), shape(x))
    y = before
    padded = "T a, T x, inout T y, sum T norm"
    call lks_kernel_create(kernel, padded, "y += a * x; norm = y * y;")
    call lks_kernel_compile(kernel, "portable", 2.0_real64, x, y, norm)
    call lks_kernel_run(kernel, 2.0_real64, x, y, norm)
    call check(all(bits(y) == bits(before + 2*x)), "a map")
    call lks_dot(LKS_SUM, y, y, expected(1))
    call check(bits(norm) == bits(expected(1)), "without dim, all is reduced")
    call lks_kernel_run(kernel, 0.0_real64, x(:, 1), y, norms, dim=2)
    call lks_reduce(LKS_SUM, y*y, expected, dim=2)
    call check(all(bits(norms) == bits(expected)), "dim=2, and a first dimension that broadcasts")
    call lks_kernel_destroy(kernel)
    call check(.not. c_associated(kernel%handle), "a destroyed kernel is null")
  end subroutine

  subroutine masks_and_positions()
    integer :: x(40), table(2, 3, 4), looked_up(40)
    logical, target :: odd(40), some
    integer(int64) :: at

    x = integers(40, 0, 3)
    table = reshape(integers(24, -99, 99), shape(table))
    call spoil(c_loc(odd), 160)
    call spoil(c_loc(some), 4)
    call lks_kernel_create(kernel, &
        "raw int table, uint32_t x, bool keep, out int y, out bool odd, any int some, "// &
        "argmax int at", "y = keep ? table[x][2][0] : 0; odd = x & 1; some = x > 3; at = y;")
    call lks_kernel_run(kernel, table, x, x /= 2, looked_up, odd, some, at)
    call check(all(looked_up == merge(table(1, 3, x + 1), 0, x /= 2)), "a raw array, and a mask")
    call check(all(transfer(odd, [0]) == mod(x, 2)) .and. transfer(some, 0) == 0, "LOGICAL outputs")
    call check(at == maxloc(looked_up, 1), "a position")
    call lks_kernel_destroy(kernel)
  end subroutine

  subroutine own_operator()
    integer :: x(5, 3), spreads(3)

    x = reshape(integers(15, -99, 99), shape(x))
    call lks_kernel_create(kernel, "int x, acc int lo, acc int hi, result int spread", &
        map="lo = hi = twice(x);", preamble="int twice(int x) { return 2 * x; }", &
        reduce="lo = min(left.lo, right.lo); hi = max(left.hi, right.hi);", &
        identity="lo = 0; hi = -1;", post="spread = hi - lo;")
    call lks_kernel_run(kernel, x, spreads, dim=1)
    call check(all(spreads == 2*(maxval(x, 1) - minval(x, 1))), "preamble, reduce and post")
    call lks_kernel_run(kernel, x(:0, :), spreads, dim=1)
    call check(all(spreads == -1), "identity")
    call lks_kernel_destroy(kernel)
  end subroutine

  subroutine most_arguments()
    character(600) :: params, map
    integer :: total, i

    write (params, '(31("int p", i0, ", "), "out int total")') (i, i=1, 31)
    write (map, '("total = 0", 31(" + ", i0, " * p", i0), ";")') (i, i, i=1, 31)
    call lks_kernel_create(kernel, params, map)
    call lks_kernel_run(kernel, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, &
        20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, total)
    call check(total == sum([(i*i, i=1, 31)]), "32 arguments, in their order")
    call lks_kernel_destroy(kernel)
  end subroutine

  subroutine faults()
    real :: y(3)

    call lks_kernel_run(kernel, y, stat=stat, errmsg=errmsg)
    call refused("lks_kernel_run: kernel has not been created")
    call lks_kernel_create(kernel, "wrong x", "", stat=stat, errmsg=errmsg)
    call refused("lks_kernel_create: params", LKS_ERROR_COMPILE)
    call lks_kernel_create(kernel, "bool flag, out float y", "y = flag;")
    call lks_kernel_run(kernel, 1, y, stat=stat, errmsg=errmsg)
    call refused("flag holds truth values, and needs to be LOGICAL")
    call lks_kernel_run(kernel, a2=y, stat=stat, errmsg=errmsg)
    call refused("flag is absent, and cannot be left out")
    call lks_kernel_run(kernel, .true., y, y, stat=stat, errmsg=errmsg)
    call refused("takes 2")
    call lks_kernel_run(kernel, .true., y, dim=1, stat=stat, errmsg=errmsg)
    call refused("dim is given, and the kernel has no reduced output")
    call lks_kernel_run(kernel, .true., y, dim=2, stat=stat, errmsg=errmsg)
    call refused("dim is 2, and the arguments' common shape has rank 1")
    call lks_kernel_run(kernel, .true., y, dim=reshape([1], [1, 1]), stat=stat, errmsg=errmsg)
    call refused("dim has rank 2, and needs to be a scalar or a list")
    call lks_kernel_compile(kernel, "vax", .true., y, stat=stat, errmsg=errmsg)
    call refused("vax")
    call lks_kernel_destroy(kernel)
  end subroutine
end program
