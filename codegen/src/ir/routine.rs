//! The functions of the machine, and of the support headers, that generated code calls.

use bend_net::Scalar;
use strum::{Display, EnumString};

use super::{Effect, Ownership, Type};

const TERM: Type = Type::Term;
const ADDR: Type = Type::Addr;
const BOOL: Type = Type::BOOL;
const NAT: Type = Type::NAT;
const U32: Type = Type::U32;
const INDEX: Type = Type::INDEX;
const U64: Type = Type::U64;
const F32: Type = Type::Scalar(Scalar::F32);
const F64: Type = Type::Scalar(Scalar::F64);
const ENUM: Type = Type::Scalar(Scalar::Enum);
/// Stands for a view of any ownership.
const VIEW: Type = Type::View(Ownership::Shared);

/// An `m` after the C name says that the machine is its first argument.
macro_rules! routines {
    ($($name:ident = $effect:ident $c_name:literal $($m:ident)? ($($param:ident),*) $(-> $result:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
        #[strum(serialize_all = "snake_case")]
        pub enum Routine { $($name),* }

        impl Routine {
            pub fn effect(self) -> Effect {
                match self { $(Routine::$name => Effect::$effect),* }
            }

            pub fn c_name(self) -> &'static str {
                match self { $(Routine::$name => $c_name),* }
            }

            pub fn takes_machine(self) -> bool {
                match self { $(Routine::$name => !stringify!($($m)?).is_empty()),* }
            }

            pub fn signature(self) -> (&'static [Type], &'static [Type]) {
                match self { $(Routine::$name => (&[$($param),*], &[$($result)?])),* }
            }
        }
    };
}

routines! {
    // Control.
    Unlikely = Pure "UNLIKELY" (BOOL) -> BOOL;
    Rarely = Pure "RARELY" (BOOL) -> BOOL;
    Unreachable = Fails "fail_unreachable" m ();
    Stop = Fails "Machine_stop" m (U32, U32, U32, U32, U32);
    Expect = Fails "EXPECT" m (BOOL, U32, U32, U32, U32, U32);
    Trace = Writes "Machine_trace" m (TERM, U32, U32);
    CheckNat = Fails "Machine_checked_nat" m (NAT) -> NAT;
    CheckStack = Fails "check_stack" m ();
    IsShallow = Reads "is_shallow" m () -> BOOL;
    OffersFork = Reads "offers_fork" m (U32) -> BOOL;
    WantsWork = Reads "gate_is_open" m () -> BOOL;
    Workers = Reads "worker_count" m () -> INDEX;
    Offload = Writes "Machine_offload" m (TERM) -> TERM;

    // Closures.
    Enter = Writes "enter" m (TERM, TERM) -> TERM;
    EnterTwice = Writes "enter_twice" m (TERM, TERM, TERM) -> TERM;
    TailEnter = Writes "tail_enter" m (TERM, TERM) -> TERM;
    TailEnterTwice = Writes "tail_enter_twice" m (TERM, TERM, TERM) -> TERM;
    Bounce = Writes "bounce" m (TERM, TERM) -> TERM;
    Settle = Writes "settle" m (TERM) -> TERM;

    // Words and objects. Those for code that runs once are never expanded.
    LoadWord = Reads "Machine_load" m (ADDR) -> TERM;
    StoreWord = Writes "Machine_store" m (ADDR, TERM);
    Word = Pure "Addr_word" (ADDR, U32) -> ADDR;
    FieldAddress = Pure "field_address" (TERM, U32) -> ADDR;
    Field = Reads "Machine_field" m (TERM, U32) -> TERM;
    SetField = Writes "Machine_set_field" m (TERM, U32, TERM);
    Object = Writes "Machine_object" m (U32, U32, U32) -> TERM;
    ColdObject = Writes "small_object" m (U32, U32, U32, TERM, TERM, TERM) -> TERM;
    Allocate = Writes "Machine_allocate" m (U64) -> TERM;
    Free = Writes "dissolve_unique" m (TERM, U32);
    Relabel = Pure "relabel" (TERM, U32) -> TERM;
    WriteHeader = Writes "write_header" m (TERM, U32, U32, U32);
    PackNumber = Pure "pack_number" (U32, TERM) -> TERM;
    ConstructorOf = Reads "Machine_id_of" m (TERM) -> ENUM;
    IsEnum = Pure "is_enum" (TERM, U32) -> BOOL;
    HasTop = Pure "has_top" (TERM, U32, U32) -> BOOL;
    Retain = Writes "Machine_retain" m (TERM, U64);
    Release = Writes "Machine_release" m (TERM);
    ColdRelease = Writes "release" m (TERM);
    Dissolve = Writes "Machine_dissolve" m (TERM, U32);
    ColdDissolve = Writes "dissolve" m (TERM, U32);
    Unshare = Writes "Machine_unshare" m (TERM, U32) -> TERM;
    UnshareAt = Writes "unshare_at" m (ADDR, TERM, U32) -> TERM;
    ExpectUnique = Writes "Machine_expect_unique" m (TERM);

    // Strings.
    Prepend = Writes "Machine_prepend" m (TERM, TERM) -> TERM;
    ColdPrepend = Writes "prepend" m (TERM, TERM) -> TERM;
    StringHead = Reads "Machine_string_head" m (TERM) -> TERM;
    StringTail = Reads "Machine_string_tail" m (TERM) -> TERM;
    DissolveString = Writes "Machine_dissolve_string" m (TERM);
    UnshareString = Writes "Machine_unshare_string" m (TERM) -> TERM;

    // Views. A site, where there is one, is the last argument.
    NewArray = Writes "Machine_new_array" m (NAT, TERM, U32) -> VIEW;
    Shape = Pure "shape_of" (U32, U32, U32, U32, U32, U32, U32) -> VIEW;
    // The whole, whether the result is a reader's part, its offset, the axes that it drops, and each extent and stride.
    Part = Pure "part_of" (VIEW, BOOL, INDEX, U32, U32, INDEX, U32, INDEX, U32, INDEX, U32, INDEX, U32, INDEX, U32, INDEX) -> VIEW;
    NewTensor = Writes "Machine_new_tensor" m (VIEW, TERM, U32) -> VIEW;
    FirstCell = Pure "FIRST_CELL" (VIEW) -> ADDR;
    Owner = Pure "OWNER" (VIEW) -> TERM;
    CellsAt = Pure "CELLS_AT" (ADDR) -> VIEW;
    BlankTensor = Writes "blank_tensor" m (VIEW, TERM, U32) -> VIEW;
    BlankSlice = Writes "blank_slice" m (U32, U32, BOOL) -> VIEW;
    CloneView = Writes "Machine_clone_view" m (VIEW) -> VIEW;
    ShareView = Writes "Machine_share_view" m (VIEW) -> VIEW;
    ReleaseView = Writes "Machine_release_view" m (VIEW);
    Exclusive = Writes "Machine_exclusive" m (VIEW) -> VIEW;
    Unboxed = Reads "Machine_unboxed" m (VIEW) -> VIEW;
    Freeze = Writes "Machine_freeze" m (VIEW) -> VIEW;
    Lent = Reads "Machine_lent" m (VIEW) -> VIEW;
    RetainReader = Writes "RETAIN_READER" m (VIEW);
    ReleaseReader = Writes "RELEASE_READER" m (VIEW);
    Thaw = Writes "Machine_thaw" m (VIEW) -> VIEW;
    Reclaim = Writes "Machine_reclaim" m (VIEW, BOOL, U32) -> VIEW;
    ReadyToSplit = Writes "Machine_ready_to_split" m (U32, VIEW, U32, U32) -> VIEW;
    Join = Writes "Machine_join" m (U32, VIEW, VIEW, U32, U32) -> VIEW;
    Reshape = Writes "Machine_reshape" m (VIEW, VIEW, U32) -> VIEW;
    ReshapeFrozen = Writes "Machine_reshape_frozen" m (VIEW, VIEW, U32) -> VIEW;
    TakePart = Writes "Machine_take_part" m (VIEW, VIEW) -> VIEW;
    TakenPart = Reads "Machine_taken_part" m (VIEW) -> VIEW;
    PutBack = Writes "Machine_put_back" m (VIEW, VIEW, U32, U32) -> VIEW;
    Assign = Writes "Machine_assign" m (VIEW, VIEW, U32);
    AsArray = Fails "Machine_as_array" m (VIEW, U32) -> VIEW;
    EmptyLeaf = Writes "Machine_empty_leaf" m (VIEW) -> TERM;
    RefillLeaf = Writes "Machine_refill_leaf" m (VIEW, TERM) -> VIEW;
    GetCell = Writes "get_cell" m (VIEW, INDEX) -> TERM;
    SwapCell = Writes "swap_cell" m (VIEW, INDEX, TERM) -> TERM;
    CompareSwapCell = Writes "compare_swap_cell" m (VIEW, INDEX, U32, U32) -> U32;
    UpdateCell = Writes "update_cell" m (VIEW, INDEX, U32, U32) -> U32;

    // Tensors that may lie in the frame, on the CPU: see `scratch.h`.
    ScratchSlice = Writes "scratch_slice" m (VIEW, U32, U32, U32, BOOL) -> VIEW;
    ScratchBlank = Writes "scratch_blank" m (VIEW, U32, VIEW, TERM, U32) -> VIEW;
    ScratchFilled = Writes "scratch_filled" m (VIEW, U32, VIEW, TERM, U32) -> VIEW;
    ScratchClone = Writes "scratch_clone" m (VIEW, U32, VIEW) -> VIEW;
    FreezeScratch = Writes "freeze_scratch" m (VIEW) -> VIEW;
    ReclaimScratch = Writes "reclaim_scratch" m (VIEW, BOOL, U32) -> VIEW;
    ReleaseScratch = Writes "release_scratch" m (VIEW);

    // A queue of sweeps, on the CPU: see `sweeps.h`.
    OpenQueue = Writes "open_queue" (ADDR, INDEX);
    HasPending = Reads "has_pending" (ADDR) -> BOOL;
    BeginSweep = Writes "begin_sweep" (ADDR, INDEX);
    AddForm = Writes "add_form" (ADDR, U32, U32, INDEX, INDEX);
    AddFootprint = Writes "add_footprint" (ADDR, VIEW, INDEX, U32, BOOL);
    Enqueue = Writes "enqueue" m (ADDR) -> BOOL;
    EnqueueCopy = Writes "enqueue_copy" m (ADDR, VIEW, VIEW) -> BOOL;
    CopyRange = Writes "copy_range" m (VIEW);
    PlanPhase = Writes "plan_phase" m (ADDR, INDEX) -> INDEX;
    NextRange = Writes "next_range" (ADDR, INDEX, INDEX, INDEX, VIEW) -> INDEX;
    EmptyQueue = Writes "empty_queue" m (ADDR);
    IsUnboxed = Reads "is_unboxed" (VIEW) -> BOOL;
    KeepSpare = Writes "keep_spare" m (ADDR, VIEW) -> BOOL;
    SliceShape = Pure "slice_shape" (U32, U32) -> VIEW;
    ShapeFor = Reads "shape_for" m (VIEW, TERM) -> VIEW;
    HasSpares = Reads "has_spares" (ADDR) -> BOOL;
    HasSpareLike = Reads "has_spare_like" (ADDR, VIEW) -> BOOL;
    TakeSpare = Writes "take_spare" (ADDR, VIEW) -> VIEW;

    // Adding up a buffer, on the CPU: see `sums.h`.
    SumF32 = Writes "sum_f32" (VIEW, INDEX, ADDR, INDEX) -> F32;
    SumF64 = Writes "sum_f64" (VIEW, INDEX, ADDR, INDEX) -> F64;

    // Circular functions with no branch, for the angles that are not distant.
    IsDistant = Pure "is_distant" (F64) -> BOOL;
    NearSin = Pure "near_sin" (F64) -> F64;
    NearCos = Pure "near_cos" (F64) -> F64;
    NearTan = Pure "near_tan" (F64) -> F64;

    // `--sanitize`.
    BeginWatch = Pure "Term_era" () -> TERM;
    Watch = Writes "Machine_watch" m (TERM, TERM, U32) -> TERM;
    WatchView = Writes "Machine_watch_view" m (TERM, VIEW, U32) -> TERM;
    EndWatch = Writes "Machine_end_watch" m (TERM);

    // Launching kernels, on the CPU: see `launch.h`.
    PassWord = Writes "pass_word" (TERM);
    PassView = Writes "pass_view" m (VIEW, BOOL);
    Launch = Writes "launch" m (U32, U32, U32);
    Fetch = Writes "fetch" m (VIEW, BOOL) -> VIEW;
    DeviceScalars = Reads "device_scalars" m () -> VIEW;
    LazyArray = Writes "lazy_array" m (NAT, TERM, U32) -> VIEW;
    LazyTensor = Writes "lazy_tensor" m (VIEW, TERM, U32) -> VIEW;
    LazyBlankTensor = Writes "lazy_blank_tensor" m (VIEW, TERM, U32) -> VIEW;
    LazyBlank = Writes "lazy_blank" m (U32, U32, BOOL) -> VIEW;
    AssignOnEither = Writes "assign_on_either" m (VIEW, VIEW, U32);
    PutBackOnEither = Writes "put_back_on_either" m (VIEW, VIEW, U32, U32) -> VIEW;
    FetchCell = Writes "fetch_cell" m (VIEW, INDEX) -> VIEW;
    IsNear = Reads "is_near" m (VIEW, BOOL) -> BOOL;
    Span = Pure "span_of" (VIEW) -> INDEX;
    CellBytes = Pure "cell_size" (U32) -> U32;
    Reciprocal = Pure "reciprocal_of" (U32) -> U64;

    // In an ordinary kernel: see `thread.cuh` and `cells.cuh`.
    Thread = Pure "grid_thread" () -> U32;
    SyncWarp = Writes "__syncwarp" ();
    SyncBlock = Writes "__syncthreads" ();
    Quotient = Pure "quotient" (U32, U64) -> U32;
    Staged = Pure "staged_at" (U32) -> VIEW;
    CopyCell = Writes "copy_nth_cell" (VIEW, VIEW, INDEX);
    CellInOrder = Pure "cell_in_order" (VIEW, INDEX) -> INDEX;
    ExpectCells = Fails "Machine_expect_cells" m (VIEW, VIEW, U32);
    InPool = Fails "in_pool" m (VIEW, U32, VIEW, INDEX, INDEX) -> VIEW;
    // A tensor of this shape and layout, until it is given a place in a pool.
    Temporary = Writes "" (VIEW, U32) -> VIEW;
    Layout = Pure "LAYOUT" (VIEW) -> U32;
    // The end of a loan.
    Owned = Reads "" (VIEW) -> VIEW;

    // Yielding, on a device: see `suspend.cuh`.
    IsOutOfFuel = Writes "is_out_of_fuel" m () -> BOOL;
    IsYielding = Reads "is_yielding" m () -> BOOL;
    BeginYield = Writes "begin_yield" m ();
    Keep = Writes "keep" m (TERM);
    Resumption = Reads "resumption_of" m () -> U32;
    SetResumption = Writes "set_resumption" m (U32);
}

impl Routine {
    /// Whether its time depends on the size of a value, or on code that it calls.
    pub fn may_take_long(self) -> bool {
        use Routine::*;
        matches!(self, Offload | Enter | EnterTwice | Settle | NewArray | NewTensor | CloneView | Join)
            || matches!(self, Reshape | ReshapeFrozen | PutBack | Assign | ScratchFilled | ScratchClone)
    }

    /// The argument, if any, whose extents the result has.
    pub fn keeps_shape(self) -> Option<usize> {
        use Routine::*;
        match self {
            CloneView | ShareView | Exclusive | Freeze | Thaw | Reclaim | AsArray | NewTensor | BlankTensor => Some(0),
            Temporary | InPool => Some(0),
            ReadyToSplit | Reshape | ReshapeFrozen => Some(1),
            _ => None,
        }
    }

    /// Whether the result has the very cells of its argument, in the same places.
    pub fn renames_view(self) -> bool {
        matches!(self, Routine::Unboxed | Routine::Lent | Routine::Owned)
    }
}
