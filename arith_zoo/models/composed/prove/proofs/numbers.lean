/-! ## Numbers as the wiring holds them -/

/-- A sign and a row of digits, ones first, with no leading zeros. So 0 has no digits. -/
structure Number where
  negative : Bool
  row : List Nat

def rowOf (base n : Nat) : List Nat := if h : 0 < n ∧ 1 < base then n % base :: rowOf base (n / base) else []
decreasing_by exact Nat.div_lt_self h.1 h.2

def number (a : Int) : Number := ⟨a < 0, rowOf 10 a.natAbs⟩

def natural (n : Nat) : Number := number n

def inBase (base n : Nat) : Number := ⟨false, rowOf base n⟩

/-- How integers, and tuples of them, are written. -/
class Written (α : Type) (β : outParam Type) where
  written : α → β

export Written (written)

instance : Written Int Number := ⟨number⟩
instance : Written Unit Unit := ⟨fun u => u⟩
instance {α β γ δ} [Written α β] [Written γ δ] : Written (α × γ) (β × δ) := ⟨fun p => (written p.1, written p.2)⟩

/-- A network reads at least one digit. -/
def padded (row : List Nat) : List Nat := if row = [] then [0] else row

def stripped : List Nat → List Nat
  | [] => []
  | d :: ds => let higher := stripped ds; if d = 0 ∧ higher = [] then [] else d :: higher

def unsigned (row : List Nat) : Number := ⟨false, stripped row⟩

@[simp] theorem written_int (a : Int) : written a = number a := rfl

@[simp] theorem written_pair (a b : Int) : written (a, b) = (number a, number b) := rfl

@[simp] theorem rowOf_zero (base) : rowOf base 0 = [] := by rw [rowOf]; rfl

theorem rowOf_eq {base} (wide : 1 < base) (n) :
    rowOf base n = if n = 0 then [] else n % base :: rowOf base (n / base) := by
  rw [rowOf]; by_cases n = 0 <;> simp [Nat.pos_iff_ne_zero, *]

theorem rowOf_nil {base n} (wide : 1 < base) : rowOf base n = [] ↔ n = 0 := by
  rw [rowOf_eq wide]; simp

theorem rowOf_head {base} (wide : 1 < base) (n) : (rowOf base n).headD 0 = n % base := by
  rw [rowOf_eq wide]; split <;> simp [*]

theorem rowOf_tail {base} (wide : 1 < base) (n) : (rowOf base n).tail = rowOf base (n / base) := by
  rw [rowOf_eq wide n]; split <;> simp [*]

theorem rowOf_cons {base d} (wide : 1 < base) (small : d < base) (n) :
    rowOf base (d + base * n) = if d = 0 ∧ n = 0 then [] else d :: rowOf base n := by
  rw [rowOf_eq wide, Nat.add_mul_mod_self_left, Nat.mod_eq_of_lt small, Nat.add_mul_div_left _ _ (by omega),
    Nat.div_eq_of_lt small]
  simp [Nat.mul_eq_zero, show base ≠ 0 by omega]

theorem rowOf_inj {base} (wide : 1 < base) {m} : ∀ {n}, rowOf base m = rowOf base n → m = n := by
  induction m using Nat.strongRecOn with | _ m ih
  intro n same
  by_cases zero : m = 0
  · rw [zero, rowOf_zero] at same
    exact zero.trans ((rowOf_nil wide).1 same.symm).symm
  · have ones := rowOf_head wide m
    have higher := rowOf_tail wide m
    rw [same, rowOf_head wide] at ones
    rw [same, rowOf_tail wide] at higher
    rw [← Nat.mod_add_div m base, ← ones, ih _ (Nat.div_lt_self (by omega) wide) higher.symm, Nat.mod_add_div]

/-- Different integers are written differently, so an equation between written numbers loses nothing. -/
@[simp] theorem number_inj {a b} : number a = number b ↔ a = b := by
  refine ⟨fun same => ?_, congrArg number⟩
  have size := rowOf_inj (by decide) (congrArg Number.row same)
  have sign := decide_eq_decide.1 (congrArg Number.negative same)
  omega

@[simp] theorem inBase_ten (n : Nat) : inBase 10 n = number n := by
  simp [inBase, number]

theorem stripped_rowOf {base} (wide : 1 < base) (n) : stripped (rowOf base n) = rowOf base n := by
  fun_induction rowOf base n with
  | case1 n h ih =>
    simp only [stripped, ih, rowOf_nil wide]
    exact if_neg fun ⟨ones, higher⟩ => by have := Nat.mod_add_div n base; simp only [ones, higher] at this; omega
  | case2 => rfl

/-- Each network's namespace has a `digits` of its own. -/
theorem padded_rowOf {base} {digits : Nat → List Nat} (wide : 1 < base)
    (step : ∀ n, digits n = if n < base then [n] else n % base :: digits (n / base)) (n) :
    padded (rowOf base n) = digits n := by
  induction n using Nat.strongRecOn with | _ n ih
  rw [step, rowOf_eq wide]
  by_cases small : n < base
  · rw [if_pos small, Nat.div_eq_of_lt small, Nat.mod_eq_of_lt small]
    by_cases zero : n = 0 <;> simp [padded, zero]
  · rw [← ih _ (Nat.div_lt_self (by omega) wide)]
    simp [padded, small, rowOf_nil wide, show n ≠ 0 by omega, show base ≠ 0 by omega]

/-- Each has its own `valueIn` too. -/
theorem unsigned_eq {base} (value : List Nat → Nat) (wide : 1 < base) (nil : value [] = 0)
    (cons : ∀ d ds, value (d :: ds) = d + base * value ds) {row n} (digits : ∀ d ∈ row, d < base)
    (sum : value row = n) : unsigned row = inBase base n := by
  rw [← sum, unsigned, inBase]
  congr 1
  clear sum
  induction row with
  | nil => rw [nil, rowOf_zero, stripped]
  | cons d ds ih =>
    have ⟨small, rest⟩ := List.forall_mem_cons.1 digits
    simp only [stripped, ih rest, cons, rowOf_cons wide small, rowOf_nil wide]

/-! ## Constants, tests and signs

`Wired` holds what runs on rows of digits, `Python` holds its meaning on integers, and `Agrees` holds the proofs that the
two agree. A failure, such as a zero divisor, is `none`. -/

abbrev Wired.constant (n : Nat) : Number := number n
abbrev Python.constant (n : Nat) : Int := n

def Wired.nonzero (a : Number) : Prop := a.row ≠ []
def Python.nonzero (a : Int) : Prop := a ≠ 0

instance (a) : Decidable (Wired.nonzero a) := inferInstanceAs (Decidable (a.row ≠ []))
instance (a) : Decidable (Python.nonzero a) := inferInstanceAs (Decidable (a ≠ 0))

def Python.truth (p : Prop) [Decidable p] : Int := if p then 1 else 0

@[simp] theorem truth_eq_zero {p} [Decidable p] : Python.truth p = 0 ↔ ¬p := by simp [Python.truth]

@[simp] theorem nonzero_inBase {base n} (wide : 1 < base) : Wired.nonzero (inBase base n) ↔ n ≠ 0 :=
  not_congr (rowOf_nil wide)

@[simp] theorem nonzero_number {a} : Wired.nonzero (number a) ↔ a ≠ 0 :=
  not_congr ((rowOf_nil (by decide)).trans Int.natAbs_eq_zero)

def Wired.negate (a : Number) : Option Number := some ⟨!a.row.isEmpty && !a.negative, a.row⟩

@[simp] def Python.negate (a : Int) : Option Int := some (-a)

@[simp] theorem Agrees.negate (a) : Wired.negate (number a) = (Python.negate a).map written := by
  simp only [Wired.negate, Python.negate, Option.map_some, written_int, number, Int.natAbs_neg]
  congr 2
  rw [Bool.eq_iff_iff]
  simp [rowOf_nil]
  omega

theorem OnInt.negate {a} : Python.negate a = some (-a) := rfl

def Wired.is_negative (a : Number) : Option Number := some (constant (if a.negative then 1 else 0))

@[simp] theorem Agrees.is_negative (a) : Wired.is_negative (number a) = some (number (Python.truth (a < 0))) := by
  by_cases a < 0 <;> simp [Wired.is_negative, Python.truth, number, *]
