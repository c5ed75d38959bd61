/-! ## The wiring: a pass for each digit, which comes in at the ones -/

/-- The number of columns in the answer's base that hold a number of `length` digits. -/
def columns (length : Nat) : Nat := (length * growth + (growthDigits - 1)) / growthDigits

def digitRows (ds : List Nat) : List Nat := rows (columns ds.length + spare) (fun _ => 0) (fun d _ => [d]) ds

theorem openings_checked : multiplier ≤ base ∧ base ^ growthDigits ≤ answerBase ^ growth ∧ ∀ d < base,
    term d ≤ (base - 1) * answerBase ^ spare ∧ allBelow firstYs (keeps 0 0 (opening d) d) = true := by decide +kernel

theorem columns_hold (n : Nat) : base ^ n ≤ answerBase ^ columns n := by
  apply (Nat.pow_le_pow_iff_left (n := growthDigits) (by decide)).1
  rw [Nat.pow_right_comm, ← Nat.pow_mul answerBase]
  refine Nat.le_trans (Nat.pow_le_pow_left openings_checked.2.1 n) ?_
  rw [← Nat.pow_mul, Nat.mul_comm]
  exact Nat.pow_le_pow_right (by decide) (by simp only [columns, growthDigits]; omega)

theorem terms_fit {ds} (h : Digits base ds) :
    valueIn multiplier (ds.map term) + answerBase ^ spare ≤ base ^ ds.length * answerBase ^ spare := by
  induction ds with
  | nil => simp [valueIn]
  | cons d ds ih =>
    have higher := Nat.mul_le_mul_left base (ih (digits_cons.1 h).2)
    have own := (openings_checked.2.2 d (digits_cons.1 h).1).1
    have := Nat.mul_le_mul_right (valueIn multiplier (ds.map term)) openings_checked.1
    have := Nat.le_mul_of_pos_left (answerBase ^ spare) (show 0 < base by decide)
    simp only [List.map_cons, valueIn, List.length_cons, Nat.pow_succ', Nat.mul_assoc, Nat.mul_add, Nat.sub_mul]
      at higher own ⊢
    omega

theorem digitRows_exact (a : Nat) :
    valueIn answerBase (digitRows (digits a)) = valueIn multiplier ((digits a).map term) := by
  rw [digitRows]
  refine rows_exact (fun ds => valueIn multiplier (ds.map term)) rfl (fun d ds => ?_) (fun d small _ _ => ?_)
    (digits_digits a) rfl ?_
  · simp only [List.map_cons, valueIn, opening, Nat.mul_zero, Nat.add_zero, Int.natCast_add, Int.natCast_mul]
    omega
  · simp only [List.headD_cons]
    exact ⟨by decide, .nil, fun y h => keeps_sound (allBelow_iff.1 (openings_checked.2.2 d small).2 y h)⟩
  · have := terms_fit (digits_digits a)
    have := Nat.mul_le_mul_right (answerBase ^ spare) (columns_hold (digits a).length)
    have : 0 < answerBase ^ spare := Nat.pow_pos (by decide)
    rw [Nat.pow_add]
    omega

theorem valueIn_one (ds : List Nat) : valueIn 1 ds = ds.sum := by
  induction ds <;> simp only [valueIn, List.sum_nil, List.sum_cons, Nat.one_mul, *]

theorem valueIn_times (radix k ds) : valueIn radix (ds.map fun d => k * d) = k * valueIn radix ds := by
  induction ds <;> simp only [List.map, valueIn, Nat.mul_zero, Nat.mul_add, Nat.mul_left_comm k, *]
