/-! ## The wiring: one pass from the top -/

/-- The digits that `n` cells write, from the highest column down, and the last message. -/
def pass (row : Nat) : Nat → List Nat → List Nat → List Nat × Nat
  | 0, _, _ => ([], 0)
  | n + 1, xs, ys =>
    let higher := pass row n xs.tail ys.tail
    (writes row (xs.headD 0) (ys.headD 0) higher.2 :: higher.1, passes row (xs.headD 0) (ys.headD 0) higher.2)

/-- The same for the cells that follow the ones. They read the end marks `base`, `base + 1` and so on. -/
def marks (row message : Nat) : Nat → List Nat × Nat
  | 0 => ([], message)
  | k + 1 =>
    let earlier := marks row message k
    (writes row (base + k) 0 earlier.2 :: earlier.1, passes row (base + k) 0 earlier.2)

/-- What the columns write, and what the end marks write. -/
def fromTheTop (row : Nat) (xs ys : List Nat) : List Nat × List Nat :=
  let out := pass row (max xs.length ys.length + spare) xs ys
  (out.1, (marks row out.2 endMarks).1)

/-- The whole pass as one number. -/
def joined (parts : List Nat × List Nat) : List Nat := parts.2 ++ parts.1

def dueAtColumns (row dividend : Nat) : Nat := if writesQuotient then dividend / divisor row else 0

/-- On every input the cell keeps the identity, and passes on a message whose hint is the remainder. -/
noncomputable def keepsAll (row message owed : Nat) : Bool := allBelow base fun x => allBelow yDigits fun y =>
  let dividend := base * owed + (xWeight * x + yWeight * y)
  (hint row (passes row x y message)).beq (dividend % divisor row + bias) &&
    (writes row x y message).beq (dueAtColumns row dividend)

abbrev Closed (row message owed : Nat) : Prop := keepsAll row message owed = true ∧
  (0 < endMarks → valueIn answerBase (marks row message endMarks).1 = (owed + offset) % divisor row)

theorem cells_checked : ∀ row < table.length, 0 < divisor row → keepsAll row 0 0 = true ∧ (allBelow 100 fun message =>
    (hint row message).beq 0 || decide (Closed row message (hint row message - bias))) = true := by decide +kernel

def total (xs ys : List Nat) : Nat := xWeight * valueIn base xs + yWeight * valueIn base ys

/-- The induction over columns: the digits so far are the quotient, and the message stands for the remainder. -/
theorem pass_spec {row} (small : row < table.length) (positive : 0 < divisor row) (n : Nat) : ∀ {xs ys},
    Digits base xs → Digits yDigits ys → xs.length ≤ n → ys.length ≤ n →
    valueIn base (pass row n xs ys).1 = dueAtColumns row (total xs ys) ∧
      keepsAll row (pass row n xs ys).2 (total xs ys % divisor row) = true ∧
      (0 < n → Closed row (pass row n xs ys).2 (total xs ys % divisor row)) := by
  have ⟨opens, later⟩ := cells_checked row small positive
  induction n with
  | zero =>
    intro xs ys _ _ hx hy
    rw [List.eq_nil_of_length_eq_zero (Nat.le_zero.1 hx), List.eq_nil_of_length_eq_zero (Nat.le_zero.1 hy)]
    simp only [pass, total, valueIn, dueAtColumns, Nat.mul_zero, Nat.add_zero, Nat.zero_div, Nat.zero_mod, ite_self]
    exact ⟨trivial, opens, nofun⟩
  | succ n ih =>
    intro xs ys dx dy hx hy
    have ⟨quotient, keeps, _⟩ := ih dx.tail dy.tail (by rw [List.length_tail]; omega) (by rw [List.length_tail]; omega)
    have ⟨next, digit⟩ := Bool.and_eq_true_iff.1 (allBelow_iff.1 (allBelow_iff.1 keeps _ dx.head) _ dy.head)
    have split : total xs ys = base * (total xs.tail ys.tail % divisor row) + (xWeight * xs.headD 0 + yWeight * ys.headD 0)
        + divisor row * (base * (total xs.tail ys.tail / divisor row)) := by
      have whole := congrArg (base * ·) (Nat.mod_add_div (total xs.tail ys.tail) (divisor row))
      rw [total, value_split _ xs, value_split _ ys]
      conv at whole => rhs; rw [total]
      simp only [Nat.mul_add, Nat.mul_left_comm base] at whole ⊢
      omega
    have closed : Closed row (pass row (n + 1) xs ys).2 (total xs ys % divisor row) := by
      have checked := allBelow_iff.1 later (pass row (n + 1) xs ys).2 passes_lt
      rw [split, Nat.add_mul_mod_self_left]
      simp only [pass, Nat.eq_of_beq_eq_true next, Nat.add_sub_cancel] at checked
      exact of_decide_eq_true checked
    refine ⟨?_, closed.1, fun _ => closed⟩
    simp only [pass, valueIn, quotient, Nat.eq_of_beq_eq_true digit, dueAtColumns]
    rw [split, Nat.add_mul_div_left _ _ positive]
    cases writesQuotient <;> rfl

theorem fromTheTop_exact {row a ys dividend} (small : row < table.length) (positive : 0 < divisor row)
    (dy : Digits yDigits ys) (sum : xWeight * a + yWeight * valueIn base ys + offset = dividend) :
    value (fromTheTop row (digits a) ys).1 = dueAtColumns row (dividend - offset) ∧
      (0 < endMarks → valueIn answerBase (fromTheTop row (digits a) ys).2 = dividend % divisor row) := by
  have := digits_length a
  have ⟨quotient, _, closed⟩ := pass_spec small positive (max (digits a).length ys.length + spare) (digits_digits a) dy
    (by omega) (by omega)
  rw [total, value_digits] at quotient closed
  rw [← sum, Nat.add_sub_cancel, ← Nat.mod_add_mod]
  exact ⟨quotient, (closed (by omega)).2⟩

/-- Columns that all write 0 add nothing, in any base. -/
theorem joined_value {columns ends} (zero : value columns = 0) :
    valueIn answerBase (joined (columns, ends)) = valueIn answerBase ends := by
  induction ends with
  | cons d ds ih => exact congrArg (d + answerBase * ·) ih
  | nil =>
    induction columns with
    | nil => rfl
    | cons d ds ih =>
      have ⟨own, higher⟩ := Nat.add_eq_zero_iff.1 zero
      have rest : valueIn answerBase ds = 0 := ih ((Nat.mul_eq_zero.1 higher).resolve_left (by decide))
      simp only [joined, List.nil_append, valueIn, own, rest, Nat.mul_zero]

theorem fromTheTop_digits (row xs ys) :
    Digits answerBase (fromTheTop row xs ys).1 ∧ Digits answerBase (fromTheTop row xs ys).2 := by
  have columns (n) : ∀ xs ys, Digits answerBase (pass row n xs ys).1 := by
    induction n with
    | zero => exact fun _ _ => .nil
    | succ n ih => exact fun _ _ => digits_cons.2 ⟨writes_lt, ih _ _⟩
  have ends (message k) : Digits answerBase (marks row message k).1 := by
    induction k with
    | zero => exact .nil
    | succ k ih => exact digits_cons.2 ⟨writes_lt, ih⟩
  exact ⟨columns _ _ _, ends _ _⟩

theorem joined_digits (row xs ys) : Digits answerBase (joined (fromTheTop row xs ys)) :=
  List.forall_mem_append.2 (fromTheTop_digits row xs ys).symm
